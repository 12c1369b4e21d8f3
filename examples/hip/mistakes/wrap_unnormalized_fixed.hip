// Repeats a tile of four texels along a row.
// The coordinates are normalised.
#include "setup.h"

__global__ void repeat(hipTextureObject_t tile, float* out) {
    out[threadIdx.x] = tex2D<float>(tile, (threadIdx.x + 0.5f) / 4, 0.5f);
}

int main() {
    const hipResourceDesc resource = counting_array<float>(4, 1);
    hipTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = hipAddressModeWrap;
    modes.normalizedCoords = 1;
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    repeat<<<1, 16>>>(texture, out);
    return expect(out[9], 1);
}
