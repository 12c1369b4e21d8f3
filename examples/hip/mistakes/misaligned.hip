// Fills a row through a surface, and reads it back in a second launch.
// A surface's x counts bytes, so four threads write each of the first four texels.
#include "setup.h"

__global__ void fill(hipSurfaceObject_t row) {
    surf2Dwrite(100.f + threadIdx.x, row, threadIdx.x, 0);  // the finding
}

__global__ void collect(hipSurfaceObject_t row, float* out) {
    surf2Dread(&out[threadIdx.x], row, threadIdx.x * sizeof(float), 0);
}

int main() {
    const hipResourceDesc resource = counting_array<float>(16, 1, hipArraySurfaceLoadStore);
    hipSurfaceObject_t surface;
    CHECK(hipCreateSurfaceObject(&surface, &resource));
    float* out = counting_memory(16);
    fill<<<1, 16>>>(surface);
    collect<<<1, 16>>>(surface, out);
    return expect(out[9], 109);
}
