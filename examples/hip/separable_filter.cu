// A binomial blur of pitched memory in two passes. Each block stages a line in shared memory, with an apron that the
// texture's clamping supplies.
#include <algorithm>

#include "example.h"

constexpr int width = 300, height = 170, radius = 3, tile = 64;
const float binomial[2 * radius + 1] = {1 / 64.f, 6 / 64.f, 15 / 64.f, 20 / 64.f, 15 / 64.f, 6 / 64.f, 1 / 64.f};
__constant__ float weights[2 * radius + 1];

template <bool across>
__global__ void blur(cudaTextureObject_t image, float* out, size_t pitch) {
    __shared__ float staged[tile + 2 * radius];
    const int first = blockIdx.x * tile, line = blockIdx.y, place = first + threadIdx.x;
    for (int i = threadIdx.x; i < tile + 2 * radius; i += tile) {
        const float along = first + i - radius + 0.5f;
        staged[i] = across ? tex2D<float>(image, along, line + 0.5f) : tex2D<float>(image, line + 0.5f, along);
    }
    __syncthreads();
    if (place >= (across ? width : height)) return;
    float sum = 0;
    for (int k = 0; k <= 2 * radius; k++) sum += weights[k] * staged[threadIdx.x + k];
    out[(across ? line : place) * (pitch / sizeof(float)) + (across ? place : line)] = sum;
}

struct Plane {
    float* texels;
    size_t pitch;
    cudaTextureObject_t texture;

    Plane() {
        CHECK(cudaMallocPitch(&texels, &pitch, width * sizeof(float), height));
        cudaResourceDesc resource{};
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {texels, cudaCreateChannelDesc<float>(), width, height, pitch};
        cudaTextureDesc modes{};
        modes.addressMode[0] = modes.addressMode[1] = cudaAddressModeClamp;
        CHECK(cudaCreateTextureObject(&texture, &resource, &modes, nullptr));
    }
    ~Plane() {
        CHECK(cudaDestroyTextureObject(texture));
        CHECK(cudaFree(texels));
    }
};

int main() {
    std::vector<float> image(width * height), blurred(width * height);
    for (float& value : image) value = noise() % 256;
    const size_t row = width * sizeof(float);
    Plane a, b;
    CHECK(cudaMemcpyToSymbol(weights, binomial, sizeof binomial));
    CHECK(cudaMemcpy2D(a.texels, a.pitch, image.data(), row, row, height, cudaMemcpyHostToDevice));
    blur<true><<<dim3((width + tile - 1) / tile, height), tile>>>(a.texture, b.texels, b.pitch);
    blur<false><<<dim3((height + tile - 1) / tile, width), tile>>>(b.texture, a.texels, a.pitch);
    CHECK(cudaMemcpy2D(blurred.data(), row, a.texels, a.pitch, row, height, cudaMemcpyDeviceToHost));

    int wrong = 0;  // every sum here is exact in a float
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0;
            for (int j = -radius; j <= radius; j++)
                for (int i = -radius; i <= radius; i++)
                    sum += binomial[j + radius] * binomial[i + radius] *
                           image[std::clamp(y + j, 0, height - 1) * width + std::clamp(x + i, 0, width - 1)];
            wrong += sum != blurred[y * width + x];
        }
    printf("%d pixels differ, checksum %08x\n", wrong, checksum(blurred));
    return verdict(wrong == 0);
}
