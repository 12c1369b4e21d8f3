// Rotates a 2048² image with a texture, and with a plain bilinear loop. Prints the best seconds of each.
#include <hip/hip_runtime.h>

#include <chrono>
#include <vector>

constexpr int side = 2048, rounds = 7;
constexpr float centre = side / 2, cosine = 0.8660254f, sine = 0.5f;

template <class Result>
__global__ void rotate(hipTextureObject_t image, Result* out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float u = x + 0.5f - centre, v = y + 0.5f - centre;
    out[y * side + x] = tex2D<Result>(image, u * cosine - v * sine + centre, v * cosine + u * sine + centre);
}

template <class Channel, int channels>
__attribute__((noinline)) void rotate_plainly(const Channel* image, float* out, float scale) {
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const float u = x + 0.5f - centre, v = y + 0.5f - centre;
            const float s = u * cosine - v * sine + centre - 0.5f, t = v * cosine + u * sine + centre - 0.5f;
            const float left = floorf(s), top = floorf(t), a = s - left, b = t - top;
            const int x0 = std::clamp(int(left), 0, side - 1), x1 = std::clamp(int(left) + 1, 0, side - 1);
            const int y0 = std::clamp(int(top), 0, side - 1), y1 = std::clamp(int(top) + 1, 0, side - 1);
            for (int c = 0; c < channels; c++) {
                const auto at = [&](int i, int j) { return float(image[(j * side + i) * channels + c]); };
                const float upper = at(x0, y0) * (1 - a) + at(x1, y0) * a,
                            lower = at(x0, y1) * (1 - a) + at(x1, y1) * a;
                out[(y * side + x) * channels + c] = (upper * (1 - b) + lower * b) * scale;
            }
        }
}

// One thread is timed by the CPU's clock, which others' work disturbs less.
template <class Job>
double seconds(Job job) {
    const bool alone = getenv("TEXUNIT_THREADS") && atoi(getenv("TEXUNIT_THREADS")) == 1;
    const auto now = [&] {
        const std::chrono::duration<double> wall = std::chrono::steady_clock::now().time_since_epoch();
        return alone ? double(clock()) / CLOCKS_PER_SEC : wall.count();
    };
    const double start = now();
    job();
    return now() - start;
}

template <class Texel, class Result, class Channel>
void measure(const char* name, float scale) {
    constexpr int channels = sizeof(Texel) / sizeof(Channel);
    std::vector<Channel> image(side * side * channels);
    for (Channel& value : image) value = 1 + rand() % 255;
    const hipChannelFormatDesc format = hipCreateChannelDesc<Texel>();
    hipResourceDesc resource{};
    hipMallocArray(&resource.res.array.array, &format, side, side);
    const size_t row = side * sizeof(Texel);
    hipMemcpy2DToArray(resource.res.array.array, 0, 0, image.data(), row, row, side, hipMemcpyHostToDevice);
    hipTextureDesc modes{{hipAddressModeClamp, hipAddressModeClamp}, hipFilterModeLinear};
    modes.readMode = scale == 1 ? hipReadModeElementType : hipReadModeNormalizedFloat;
    hipTextureObject_t texture;
    hipCreateTextureObject(&texture, &resource, &modes, nullptr);
    Result* out;
    hipMalloc(&out, side * side * sizeof(Result));
    std::vector<float> plain(image.size());

    double ours = INFINITY, theirs = INFINITY, worst = 0;
    for (int round = 0; round < rounds; round++) {
        ours = fmin(ours, seconds([&] { rotate<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(texture, out); }));
        theirs = fmin(theirs, seconds([&] { rotate_plainly<Channel, channels>(image.data(), plain.data(), scale); }));
    }
    for (size_t i = 0; i < plain.size(); i++) worst = fmax(worst, fabs(reinterpret_cast<float*>(out)[i] - plain[i]));
    if (worst > 2 * scale) exit(fprintf(stderr, "%s: the two rotations differ by %g\n", name, worst) > 0);
    printf("%s %g %g\n", name, ours, theirs);
}

int main() {
    measure<float, float, float>("float", 1);
    measure<uchar4, float4, unsigned char>("RGBA8", 1.f / 255);
}
