// Reverses a table that lies in linear memory.
// Linear memory is read with tex1Dfetch and a whole index.
#include "setup.h"

__global__ void reverse(hipTextureObject_t table, float* out) {
    out[threadIdx.x] = tex1Dfetch<float>(table, 15 - threadIdx.x);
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
