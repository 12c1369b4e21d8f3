// Reads the diagonal of an image.
// The array is freed once the texture is made, but a texture holds no copy of it.
#include "setup.h"

__global__ void diagonal(hipTextureObject_t image, float* out) {
    out[threadIdx.x] = tex2D<float>(image, threadIdx.x, threadIdx.x);  // the finding
}

int main() {
    const hipResourceDesc resource = counting_array<float>(16, 16);
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    CHECK(hipFreeArray(resource.res.array.array));
    diagonal<<<1, 16>>>(texture, out);
    return expect(out[2], 34);
}
