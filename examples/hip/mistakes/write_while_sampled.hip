// Shifts a row to the right by one texel.
// It does so in place. A texture's cache does not see a surface's writes, and the threads have no order.
#include "setup.h"

__global__ void shift(hipTextureObject_t before, hipSurfaceObject_t after, float* out) {
    out[threadIdx.x] = tex2D<float>(before, threadIdx.x - 0.5f, 0.5f);  // the finding
    surf2Dwrite(out[threadIdx.x], after, threadIdx.x * sizeof(float), 0);
}

int main() {
    const hipResourceDesc resource = counting_array<float>(16, 1, hipArraySurfaceLoadStore);
    const hipResourceDesc destination = resource;
    hipSurfaceObject_t surface;
    CHECK(hipCreateSurfaceObject(&surface, &destination));
    const hipTextureDesc modes = clamped();
    hipTextureObject_t texture;
    CHECK(hipCreateTextureObject(&texture, &resource, &modes, nullptr));
    float* out = counting_memory(16);
    shift<<<1, 16>>>(texture, surface, out);
    return expect(out[9], 8);
}
