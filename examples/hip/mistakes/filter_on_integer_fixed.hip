// Doubles the width of a row of 16-bit texels.
// The texels are read as fractions, filtered, and scaled back.
#include "setup.h"

__global__ void stretch(hipTextureObject_t image, float* out) {
    const float x = threadIdx.x / 2.f + 0.5f;
    out[threadIdx.x] = roundf(tex2D<float>(image, x, 0.5f) * 65535);
}

int main() {
    const hipResourceDesc resource = counting_array<unsigned short>(8, 1);
    hipTextureDesc modes = clamped();
    modes.filterMode = hipFilterModeLinear;
    modes.readMode = hipReadModeNormalizedFloat;
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    stretch<<<1, 16>>>(texture, out);
    return expect(out[10], 5);
}
