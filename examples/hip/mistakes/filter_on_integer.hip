// Doubles the width of a row of 16-bit texels.
// Integers cannot be filtered. CUDA refuses the texture; ROCm makes it, and its results are undefined.
#include "setup.h"

__global__ void stretch(hipTextureObject_t image, float* out) {
    const float x = threadIdx.x / 2.f + 0.5f;
    out[threadIdx.x] = tex2D<unsigned short>(image, x, 0.5f);
}

int main() {
    const hipResourceDesc resource = counting_array<unsigned short>(8, 1);
    hipTextureDesc modes = clamped();
    modes.filterMode = hipFilterModeLinear;
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));  // the finding
    float* out = counting_memory(16);
    stretch<<<1, 16>>>(texture, out);
    return expect(out[10], 5);
}
