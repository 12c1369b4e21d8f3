// Takes forward differences of a table in linear memory.
// The last thread counts on the clamp, but address modes do not apply to tex1Dfetch.
#include "setup.h"

__global__ void differences(hipTextureObject_t table, float* out) {
    const int i = threadIdx.x, next = i + 1;
    out[i] = tex1Dfetch<float>(table, next) - tex1Dfetch<float>(table, i);  // the finding
}

int main() {
    const hipResourceDesc resource = linear_memory(counting_memory(16), 16);
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    differences<<<1, 16>>>(texture, out);
    return expect(out[15], 0);
}
