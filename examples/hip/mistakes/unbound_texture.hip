// Subtracts one table from another through texture references.
// Both binds name the first reference, so the second is never bound.
#include "setup.h"

texture<float> signal_table, background_table;

__global__ void subtract(float* out) {
    out[threadIdx.x] = tex1Dfetch(signal_table, threadIdx.x + 4);
    out[threadIdx.x] -= tex1Dfetch(background_table, threadIdx.x);  // the finding
}

int main() {
    CHECK(hipBindTexture(nullptr, signal_table, counting_memory(20), 20 * sizeof(float)));
    CHECK(hipBindTexture(nullptr, signal_table, counting_memory(20), 20 * sizeof(float)));
    float* out = counting_memory(16);
    subtract<<<1, 16>>>(out);
    return expect(out[9], 4);
}
