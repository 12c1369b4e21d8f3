// Reads the diagonal of an image.
// The array is freed after the launch that reads it.
#include "setup.h"

__global__ void diagonal(hipTextureObject_t image, float* out) {
    out[threadIdx.x] = tex2D<float>(image, threadIdx.x, threadIdx.x);
}

int main() {
    const hipResourceDesc resource = counting_array<float>(16, 16);
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    diagonal<<<1, 16>>>(texture, out);
    CHECK(hipFreeArray(resource.res.array.array));
    return expect(out[2], 34);
}
