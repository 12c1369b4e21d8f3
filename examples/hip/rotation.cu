// Rotates a colour image about its centre, and compares it with bilinear interpolation in double precision.
#include "example.h"

constexpr int width = 320, height = 200;
constexpr float cosine = 0.8f, sine = 0.6f;

__host__ __device__ float2 source_of(int x, int y) {
    const float u = x + 0.5f - width / 2, v = y + 0.5f - height / 2;
    return make_float2((u * cosine - v * sine) / width + 0.5f, (v * cosine + u * sine) / height + 0.5f);
}

__global__ void rotate(cudaTextureObject_t image, float4* out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float2 source = source_of(x, y);
    out[y * width + x] = tex2D<float4>(image, source.x, source.y);
}

double green_at(const std::vector<uchar4>& image, float2 place) {
    const double s = double(place.x) * width - 0.5, t = double(place.y) * height - 0.5, a = s - floor(s),
                 b = t - floor(t);
    const auto at = [&](int right, int down) {
        return image[(int(floor(t)) + down + height) % height * width + (int(floor(s)) + right + width) % width].y /
               255.;
    };
    return (at(0, 0) * (1 - a) + at(1, 0) * a) * (1 - b) + (at(0, 1) * (1 - a) + at(1, 1) * a) * b;
}

int main() {
    std::vector<uchar4> image(width * height);
    for (int i = 0; i < width * height; i++)
        image[i] =
            make_uchar4(i % width * 255 / width, noise() % 256, (i % width / 20 + i / width / 20) % 2 * 255, 255);

    const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
    const size_t row = width * sizeof(uchar4);
    cudaArray_t array;
    CHECK(cudaMallocArray(&array, &format, width, height));
    CHECK(cudaMemcpy2DToArray(array, 0, 0, image.data(), row, row, height, cudaMemcpyHostToDevice));

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = cudaAddressModeWrap;
    modes.filterMode = cudaFilterModeLinear;
    modes.readMode = cudaReadModeNormalizedFloat;
    modes.normalizedCoords = 1;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &modes, nullptr));

    std::vector<float4> rotated(width * height);
    float4* out;
    CHECK(cudaMalloc(&out, rotated.size() * sizeof(float4)));
    rotate<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(texture, out);
    CHECK(cudaMemcpy(rotated.data(), out, rotated.size() * sizeof(float4), cudaMemcpyDeviceToHost));
    CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaFreeArray(array));
    CHECK(cudaFree(out));

    double worst = 0;
    for (int i = 0; i < width * height; i++)
        worst = fmax(worst, fabs(rotated[i].y - green_at(image, source_of(i % width, i / width))));
    printf("largest error %.5f, checksum %08x\n", worst, checksum(rotated));
    return verdict(worst < 2. / 256);  // each axis's weight has 8 bits, and so has their product
}
