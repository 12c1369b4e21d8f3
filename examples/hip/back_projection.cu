// Parallel-beam CT: filtered projections of a ball, held in a 3D texture, are smeared back through a volume.
#include "example.h"

constexpr int size = 48, bins = 80, rows = 24, angles = 60;  // each detector row is two voxels high
constexpr double pi = 3.14159265358979323846, ball_x = 5, ball_y = -3, ball_radius = 14;
__constant__ float2 directions[angles];

__global__ void back_project(cudaTextureObject_t projections, float* volume) {
    const int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
    const float u = x + 0.5f - size / 2, v = y + 0.5f - size / 2;
    float sum = 0;
    for (int angle = 0; angle < angles; angle++)
        sum += tex3D<float>(projections, u * directions[angle].x + v * directions[angle].y + bins / 2, (z + 0.5f) / 2,
                            angle + 0.5f);
    volume[(z * size + y) * size + x] = sum * float(pi / angles);
}

// One detector row, convolved with the ramp filter.
void project(float* filtered, float2 direction, double z) {
    double chords[bins];
    for (int bin = 0; bin < bins; bin++) {
        const double offset = bin + 0.5 - bins / 2 - (ball_x * direction.x + ball_y * direction.y);
        chords[bin] = 2 * sqrt(fmax(0, ball_radius * ball_radius - z * z - offset * offset));
    }
    for (int bin = 0; bin < bins; bin++) {
        double sum = chords[bin] / 4;
        for (int other = (bin + 1) % 2; other < bins; other += 2)
            sum -= chords[other] / (pi * pi * (bin - other) * (bin - other));
        filtered[bin] = sum;
    }
}

int main() {
    std::vector<float2> turned(angles);
    std::vector<float> sinogram(angles * rows * bins), volume(size * size * size);
    for (int angle = 0; angle < angles; angle++) {
        turned[angle] = make_float2(cos(angle * pi / angles), sin(angle * pi / angles));
        for (int row = 0; row < rows; row++)
            project(&sinogram[(angle * rows + row) * bins], turned[angle], 2 * row + 1 - rows);
    }
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(
        cudaMemcpyToSymbolAsync(directions, turned.data(), angles * sizeof(float2), 0, cudaMemcpyHostToDevice, stream));

    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms copy{};
    copy.extent = make_cudaExtent(bins, rows, angles);
    copy.srcPtr = make_cudaPitchedPtr(sinogram.data(), bins * sizeof(float), bins, rows);
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMalloc3DArray(&copy.dstArray, &format, copy.extent));
    CHECK(cudaMemcpy3DAsync(&copy, stream));

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = copy.dstArray;
    cudaTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = modes.addressMode[2] = cudaAddressModeBorder;
    modes.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t projections;
    CHECK(cudaCreateTextureObject(&projections, &resource, &modes, nullptr));

    float* out;
    CHECK(cudaMalloc(&out, volume.size() * sizeof(float)));
    back_project<<<dim3(size, size), size, 0, stream>>>(projections, out);
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(volume.data(), out, volume.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaDestroyTextureObject(projections));
    CHECK(cudaFreeArray(copy.dstArray));
    CHECK(cudaFree(out));
    CHECK(cudaStreamDestroy(stream));

    double inside = 0, outside = 0;  // the largest errors, away from the ball's surface; its density is 1
    for (int i = 0; i < size * size * size; i++) {
        const double x = i % size + 0.5 - size / 2 - ball_x, y = i / size % size + 0.5 - size / 2 - ball_y,
                     z = i / size / size + 0.5 - size / 2;
        const double depth = ball_radius - sqrt(x * x + y * y + z * z);
        if (depth > 3) inside = fmax(inside, fabs(volume[i] - 1));
        if (depth < -3) outside = fmax(outside, fabs(volume[i]));
    }
    printf("largest error inside %.4f, outside %.4f, checksum %08x\n", inside, outside, checksum(volume));
    return verdict(inside < 0.02 && outside < 0.1);
}
