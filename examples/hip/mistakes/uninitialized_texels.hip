// Uploads an image and reads its last row.
// The copy's width is given in texels, but it counts bytes: three quarters of each row are never written.
#include "setup.h"

__global__ void last_row(hipTextureObject_t image, float* out) {
    out[threadIdx.x] = tex2D<float>(image, threadIdx.x, 7);  // the finding
}

int main() {
    const hipResourceDesc resource = new_array<float>(16, 8);
    const size_t pitch = 16 * sizeof(float), width = 16;
    CHECK(hipMemcpy2DToArray(resource.res.array.array, 0, 0, counting_memory(128), pitch, width, 8, hipMemcpyDefault));
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    last_row<<<1, 16>>>(texture, out);
    return expect(out[15], 127);
}
