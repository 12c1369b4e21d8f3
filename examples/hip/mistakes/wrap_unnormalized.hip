// Repeats a tile of four texels along a row.
// Wrap needs normalised coordinates. Without them the GPU clamps, and says nothing.
#include "setup.h"

__global__ void repeat(hipTextureObject_t tile, float* out) {
    out[threadIdx.x] = tex2D<float>(tile, threadIdx.x + 0.5f, 0.5f);  // the finding
}

int main() {
    const hipResourceDesc resource = counting_array<float>(4, 1);
    hipTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = hipAddressModeWrap;
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    repeat<<<1, 16>>>(texture, out);
    return expect(out[9], 1);
}
