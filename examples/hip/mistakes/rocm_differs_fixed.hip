// Reads a row with a margin of -1 on each side.
// The kernel supplies the margin, so every release gives the same.
#include "setup.h"

__global__ void with_margin(hipTextureObject_t image, float* out) {
    const float x = threadIdx.x - 3.5f;
    out[threadIdx.x] = x < 0 || x > 8 ? -1 : tex2D<float>(image, x, 0.5f);
}

int main() {
    const hipResourceDesc resource = counting_array<float>(8, 1);
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    with_margin<<<1, 16>>>(texture, out);
    return expect(out[0], -1);
}
