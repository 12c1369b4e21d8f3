// Reads a row of an 8-bit image as brightness from 0 to 1.
// The texture yields integers, and tex2D<float> takes their bits for floats: all are nearly zero.
#include "setup.h"

__global__ void brightness(hipTextureObject_t image, float* out) {
    out[threadIdx.x] = tex2D<float>(image, threadIdx.x, 15);  // the finding
}

int main() {
    const hipResourceDesc resource = counting_array<unsigned char>(16, 16);
    hipTextureDesc modes = clamped();
    modes.readMode = hipReadModeElementType;
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    brightness<<<1, 16>>>(texture, out);
    return expect(out[15], 1);
}
