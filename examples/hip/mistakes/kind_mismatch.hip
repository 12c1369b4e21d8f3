// Reverses a table that lies in linear memory.
// tex1D is for arrays. Given linear memory, it hangs some GPUs and leaves stale registers on others.
#include "setup.h"

__global__ void reverse(hipTextureObject_t table, float* out) {
    out[threadIdx.x] = tex1D<float>(table, 15.5f - threadIdx.x);  // the finding
}

int main() {
    const hipResourceDesc resource = linear_memory(counting_memory(16), 16);
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    reverse<<<1, 16>>>(texture, out);
    return expect(out[3], 12);
}
