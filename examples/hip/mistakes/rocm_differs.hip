// Reads a row with a margin of -1 on each side.
// This is right as HIP documents it, but ROCm ignores borderColor: with --rocm 6.2 or 7 the margin is 0.
#include "setup.h"

__global__ void with_margin(hipTextureObject_t image, float* out) {
    const float x = threadIdx.x - 3.5f;
    out[threadIdx.x] = tex2D<float>(image, x, 0.5f);  // the finding
}

int main() {
    const hipResourceDesc resource = counting_array<float>(8, 1);
    hipTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = hipAddressModeBorder;
    modes.borderColor[0] = -1;
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    with_margin<<<1, 16>>>(texture, out);
    return expect(out[0], -1);
}
