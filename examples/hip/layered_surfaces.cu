// Heat spreads through several plates at once, a layer each. Two arrays take turns as texture and as surface.
#include <algorithm>

#include "example.h"

constexpr int side = 48, plates = 3, steps = 20;

__global__ void light(cudaSurfaceObject_t heat) {
    const int x = threadIdx.x, y = blockIdx.x, plate = blockIdx.y;
    surf2DLayeredwrite(x == 7 * plate && y == 20 ? 1000.f * (plate + 1) : 0.f, heat, x * sizeof(float), y, plate);
}

// A bilinear fetch at each corner of a texel adds up to a 3×3 binomial blur.
__global__ void spread(cudaTextureObject_t before, cudaSurfaceObject_t after) {
    const int x = threadIdx.x, y = blockIdx.x, plate = blockIdx.y;
    float sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += tex2DLayered<float>(before, x + corner % 2, y + corner / 2, plate);
    surf2DLayeredwrite(sum / 4, after, x * sizeof(float), y, plate);
}

__global__ void collect(cudaSurfaceObject_t heat, float* out) {
    const int x = threadIdx.x, y = blockIdx.x, plate = blockIdx.y;
    surf2DLayeredread(&out[(plate * side + y) * side + x], heat, x * sizeof(float), y, plate);
}

struct Stack {
    cudaArray_t array;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;

    Stack() {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        CHECK(cudaMalloc3DArray(&array, &format, make_cudaExtent(side, side, plates),
                                cudaArrayLayered | cudaArraySurfaceLoadStore));
        cudaResourceDesc resource{};
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = array;
        cudaTextureDesc modes{};
        modes.addressMode[0] = modes.addressMode[1] = cudaAddressModeClamp;
        modes.filterMode = cudaFilterModeLinear;
        CHECK(cudaCreateTextureObject(&texture, &resource, &modes, nullptr));
        CHECK(cudaCreateSurfaceObject(&surface, &resource));
    }
    ~Stack() {
        CHECK(cudaDestroySurfaceObject(surface));
        CHECK(cudaDestroyTextureObject(texture));
        CHECK(cudaFreeArray(array));
    }
};

int main() {
    Stack stacks[2];
    const dim3 grid(side, plates);
    light<<<grid, side>>>(stacks[0].surface);
    for (int step = 0; step < steps; step++)
        spread<<<grid, side>>>(stacks[step % 2].texture, stacks[1 - step % 2].surface);

    std::vector<float> heat(plates * side * side);
    float* out;
    CHECK(cudaMalloc(&out, heat.size() * sizeof(float)));
    collect<<<grid, side>>>(stacks[steps % 2].surface, out);
    CHECK(cudaMemcpy(heat.data(), out, heat.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(out));

    bool passed = true;  // clamped edges let no heat out, and the hottest place stays where it was
    for (int plate = 0; plate < plates; plate++) {
        const float* first = &heat[plate * side * side];
        const int hottest = std::max_element(first, first + side * side) - first;
        double total = 0;
        for (int i = 0; i < side * side; i++) total += first[i];
        printf("plate %d holds %.4f, hottest at (%d, %d)\n", plate, total, hottest % side, hottest / side);
        passed &= fabs(total - 1000 * (plate + 1)) < 0.01 && hottest == 20 * side + 7 * plate;
    }
    printf("checksum %08x\n", checksum(heat));
    return verdict(passed);
}
