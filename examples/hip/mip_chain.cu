// Builds a mip chain on the device, each level from the one before, and draws a receding floor with it.
#include "example.h"

constexpr int side = 128, levels = 8, view = 96;

__global__ void halve(cudaTextureObject_t finer, cudaSurfaceObject_t coarser, int size) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < size && y < size) surf2Dwrite(tex2D<float>(finer, 2 * x + 1, 2 * y + 1), coarser, x * sizeof(float), y);
}

__global__ void draw_floor(cudaTextureObject_t tiles, float* picture, float* mean) {
    const int x = threadIdx.x, y = blockIdx.x;
    const float across = x + 0.5f - view / 2, distance = 1 / (y + 0.5f);
    const float2 dx = make_float2(distance, 0),
                 dy = make_float2(-across * distance * distance, -24 * distance * distance);
    picture[y * view + x] = tex2DGrad<float>(tiles, across * distance, 24 * distance, dx, dy);
    if (x == 0 && y == 0) *mean = tex2DLod<float>(tiles, 0.5f, 0.5f, levels - 1);
}

cudaResourceDesc level_of(cudaMipmappedArray_t chain, int level) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaGetMipmappedArrayLevel(&resource.res.array.array, chain, level));
    return resource;
}

void fill_level(cudaMipmappedArray_t chain, int level) {
    const cudaResourceDesc finer = level_of(chain, level - 1), coarser = level_of(chain, level);
    cudaTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = cudaAddressModeClamp;
    modes.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t source;
    cudaSurfaceObject_t destination;
    CHECK(cudaCreateTextureObject(&source, &finer, &modes, nullptr));
    CHECK(cudaCreateSurfaceObject(&destination, &coarser));
    const int size = side >> level;
    halve<<<dim3((size + 7) / 8, (size + 7) / 8), dim3(8, 8)>>>(source, destination, size);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDestroyTextureObject(source));
    CHECK(cudaDestroySurfaceObject(destination));
}

int main() {
    std::vector<float> image(side * side), picture(view * view);
    double sum = 0;
    for (int i = 0; i < side * side; i++) sum += image[i] = (i % side / 32 + i / side / 32) % 2 * 192 + noise() % 64;

    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const size_t row = side * sizeof(float);
    cudaMipmappedArray_t chain;
    CHECK(cudaMallocMipmappedArray(&chain, &format, make_cudaExtent(side, side, 0), levels, cudaArraySurfaceLoadStore));
    CHECK(cudaMemcpy2DToArray(level_of(chain, 0).res.array.array, 0, 0, image.data(), row, row, side,
                              cudaMemcpyHostToDevice));
    for (int level = 1; level < levels; level++) fill_level(chain, level);

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = chain;
    cudaTextureDesc modes{};
    modes.filterMode = modes.mipmapFilterMode = cudaFilterModeLinear;
    modes.normalizedCoords = 1;
    modes.maxMipmapLevelClamp = levels - 1;
    modes.maxAnisotropy = 8;
    cudaTextureObject_t tiles;
    CHECK(cudaCreateTextureObject(&tiles, &resource, &modes, nullptr));

    float *out, mean;
    CHECK(cudaMalloc(&out, (picture.size() + 1) * sizeof(float)));
    draw_floor<<<view, view>>>(tiles, out, out + picture.size());
    CHECK(cudaMemcpy(picture.data(), out, picture.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(&mean, out + picture.size(), sizeof mean, cudaMemcpyDeviceToHost));
    CHECK(cudaDestroyTextureObject(tiles));
    CHECK(cudaFreeMipmappedArray(chain));
    CHECK(cudaFree(out));

    // The last level is the image's mean, and the floor fades to it at the horizon.
    printf("mean %.4f, horizon %.4f, checksum %08x\n", mean, picture[0], checksum(picture));
    return verdict(mean == sum / (side * side) && fabs(picture[0] - mean) < 0.01);
}
