// The GPU's half of the recorder, for nvcc or hipcc. record.py builds it as a shared library and makes the cases.
#include <cstdio>
#include <cstring>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define PREFIX "hip"
#define BOUNDARY  // HIP's surface functions have no boundary mode
#define LAYER_FACE q.slice % 6, q.slice / 6
using Properties = hipDeviceProp_t;
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define PREFIX "cuda"
#define BOUNDARY , static_cast<cudaSurfaceBoundaryMode>(boundary)
#define LAYER_FACE q.slice
using Properties = cudaDeviceProp;
#endif

// record.py has the same two records. Enumerations have the runtime's values.
struct Case {
    long long resource, bits[4], kind, width, height, depth, levels, flags, pitch;
    long long is_surface, has_view, view[8];
    long long address[3], filter, read, srgb, normalized, anisotropy, mip_filter, no_trilinear, seamless;
    long long result, type_bytes, type_channels, boundary;
    double border[4], bias, min_lod, max_lod;
};

struct Query {
    float4 dx, dy;
    uint4 data;
    float x, y, z, lod;
    int column, row, slice, comp;
};

#define DX2 make_float2(q.dx.x, q.dx.y), make_float2(q.dy.x, q.dy.y)
#define SAMPLES(F, shape, gradients, ...)  \
    F(tex##shape, __VA_ARGS__)             \
    F(tex##shape##Lod, __VA_ARGS__, q.lod) \
    F(tex##shape##Grad, __VA_ARGS__, gradients)
#define DX1 q.dx.x, q.dy.x
#define DX4 q.dx, q.dy
#define TEXTURE_FUNCTIONS(F)                                \
    F(tex1Dfetch, q.column)                                 \
    F(tex2Dgather, q.x, q.y, q.comp)                        \
    SAMPLES(F, 1D, DX1, q.x)                                \
    SAMPLES(F, 2D, DX2, q.x, q.y)                           \
    SAMPLES(F, 3D, DX4, q.x, q.y, q.z)                      \
    SAMPLES(F, 1DLayered, DX1, q.x, q.slice)                \
    SAMPLES(F, 2DLayered, DX2, q.x, q.y, q.slice)           \
    SAMPLES(F, Cubemap, DX4, q.x, q.y, q.z)                 \
    SAMPLES(F, CubemapLayered, DX4, q.x, q.y, q.z, q.slice)
#define SURFACE_SHAPES(F)                      \
    F(surf1D, q.column)                        \
    F(surf2D, q.column, q.row)                 \
    F(surf3D, q.column, q.row, q.slice)        \
    F(surf1DLayered, q.column, q.slice)        \
    F(surf2DLayered, q.column, q.row, q.slice) \
    F(surfCubemap, q.column, q.row, q.slice)   \
    F(surfCubemapLayered, q.column, q.row, LAYER_FACE)

#define TEXTURE_ID(name, ...) name##_id,
#define SURFACE_ID(name, ...) name##read_id, name##write_id,
enum Function { TEXTURE_FUNCTIONS(TEXTURE_ID) SURFACE_SHAPES(SURFACE_ID) function_count };
#define TEXTURE_NAME(name, ...) #name,
#define SURFACE_NAME(name, ...) #name "read", #name "write",
static const char* const function_names[] = {TEXTURE_FUNCTIONS(TEXTURE_NAME) SURFACE_SHAPES(SURFACE_NAME)};

template <class T>
__global__ void fetch(GPU(TextureObject_t) texture, int function, const Query* queries, int count, uint4* out) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Query q = queries[index];
    T value{};
#define FETCH(name, ...) \
    if (function == name##_id) value = name<T>(texture, __VA_ARGS__);
    TEXTURE_FUNCTIONS(FETCH)
    memcpy(&out[index], &value, sizeof value);
}

// One thread, so that writes to one place land in order.
template <class T>
__global__ void access(GPU(SurfaceObject_t) surface, int function, int boundary, const Query* queries, int count,
                       uint4* out) {
    for (int index = 0; index < count; ++index) {
        const Query q = queries[index];
        T value;
        memcpy(&value, &q.data, sizeof value);
#define ACCESS(name, ...)                                                             \
    if (function == name##read_id) name##read(&value, surface, __VA_ARGS__ BOUNDARY); \
    if (function == name##write_id) name##write(value, surface, __VA_ARGS__ BOUNDARY);
        SURFACE_SHAPES(ACCESS)
        out[index] = make_uint4(0, 0, 0, 0);
        memcpy(&out[index], &value, sizeof value);
    }
}

struct Refusal {
    const char* call;
    GPU(Error_t) error;
};
#define TRY(call, ...) \
    if (const auto error = GPU(call)(__VA_ARGS__)) throw Refusal{PREFIX #call, error}

// What one case holds on the device.
class Scene {
public:
    explicit Scene(const Case& spec) : c(spec) {}

    ~Scene() {
        if (texture) (void)GPU(DestroyTextureObject)(texture);
        if (surface) (void)GPU(DestroySurfaceObject)(surface);
        if (array) (void)GPU(FreeArray)(array);
        if (chain) (void)GPU(FreeMipmappedArray)(chain);
        (void)GPU(Free)(memory);
        (void)GPU(Free)(queries);
        (void)GPU(Free)(results);
        (void)GPU(GetLastError)();
    }

    void allocate() {
        const GPU(ChannelFormatDesc) format{int(c.bits[0]), int(c.bits[1]), int(c.bits[2]), int(c.bits[3]),
                                            GPU(ChannelFormatKind)(c.kind)};
        const GPU(Extent) extent{size_t(c.width), size_t(c.height), size_t(c.depth)};
        memset(&resource, 0, sizeof resource);
        resource.resType = GPU(ResourceType)(c.resource);
        if (resource.resType == GPU(ResourceTypeArray)) {
            TRY(Malloc3DArray, &array, &format, extent, unsigned(c.flags));
            resource.res.array.array = array;
        } else if (resource.resType == GPU(ResourceTypeMipmappedArray)) {
            TRY(MallocMipmappedArray, &chain, &format, extent, unsigned(c.levels), unsigned(c.flags));
            resource.res.mipmap.mipmap = chain;
        } else {
            const size_t size = pitch() * at_level(c.height, 0);
            TRY(Malloc, &memory, size + 512);
            TRY(Memset, memory, 0xA5, size + 512);  // padding that must never show in a result
            if (resource.resType == GPU(ResourceTypeLinear)) {
                resource.res.linear = {memory, format, c.width * texel_bytes()};
            } else {
                resource.res.pitch2D = {memory, format, extent.width, extent.height, pitch()};
            }
        }
    }

    void copy(void* texels, int level, bool to_device) {
        const size_t width = at_level(c.width, level), height = at_level(c.height, level), row = width * texel_bytes();
        if (memory) {
            TRY(Memcpy2D, memory, pitch(), texels, row, row, height, GPU(MemcpyHostToDevice));
            return;
        }
        GPU(Array_t) own = array;
        if (chain) TRY(GetMipmappedArrayLevel, &own, chain, level);
        GPU(Memcpy3DParms) box;
        memset(&box, 0, sizeof box);
        (to_device ? box.srcPtr : box.dstPtr) = {texels, row, width, height};
        (to_device ? box.dstArray : box.srcArray) = own;
        box.kind = to_device ? GPU(MemcpyHostToDevice) : GPU(MemcpyDeviceToHost);
        box.extent = {width, height, at_level(c.depth, c.flags & (GPU(ArrayLayered) | GPU(ArrayCubemap)) ? 0 : level)};
        TRY(Memcpy3D, &box);
    }

    void create() {
        if (c.is_surface) {
            TRY(CreateSurfaceObject, &surface, &resource);
            return;
        }
        const GPU(TextureDesc) desc = texture_desc();
        const GPU(ResourceViewDesc) view{GPU(ResourceViewFormat)(c.view[0]), size_t(c.view[1]), size_t(c.view[2]),
                                         size_t(c.view[3]), unsigned(c.view[4]), unsigned(c.view[5]),
                                         unsigned(c.view[6]), unsigned(c.view[7])};
        TRY(CreateTextureObject, &texture, &resource, &desc, c.has_view ? &view : nullptr);
    }

    void run(int function, const Query* asked, int count, uint4* out) {
        TRY(Malloc, &queries, count * sizeof(Query));
        TRY(Malloc, &results, count * sizeof(uint4));
        TRY(Memcpy, queries, asked, count * sizeof(Query), GPU(MemcpyHostToDevice));
        if (c.is_surface) {
            const decltype(&access<uint4>) kernels[3][3] = {{access<uchar1>, access<uchar2>, access<uchar4>},
                                                            {access<ushort1>, access<ushort2>, access<ushort4>},
                                                            {access<uint1>, access<uint2>, access<uint4>}};
            const auto kernel = kernels[c.type_bytes / 2][c.type_channels / 2];
            kernel<<<1, 1>>>(surface, function, int(c.boundary), queries, count, results);
        } else {
            const decltype(&fetch<uint4>) kernels[] = {fetch<int4>, fetch<uint4>, fetch<float4>};
            const auto kernel = kernels[c.result];
            kernel<<<(count + 63) / 64, 64>>>(texture, function, queries, count, results);
        }
        TRY(GetLastError, );
        TRY(Memcpy, out, results, count * sizeof(uint4), GPU(MemcpyDeviceToHost));
    }

private:
    static size_t at_level(long long extent, int level) { return extent >> level ? extent >> level : 1; }
    size_t texel_bytes() const { return (c.bits[0] + c.bits[1] + c.bits[2] + c.bits[3]) / 8; }
    size_t pitch() const { return c.pitch ? c.pitch : (c.width * texel_bytes() + 255) / 256 * 256; }

    GPU(TextureDesc) texture_desc() const {
        GPU(TextureDesc) desc;
        memset(&desc, 0, sizeof desc);
        for (int axis = 0; axis < 3; ++axis) desc.addressMode[axis] = GPU(TextureAddressMode)(c.address[axis]);
        for (int lane = 0; lane < 4; ++lane) desc.borderColor[lane] = float(c.border[lane]);
        desc.filterMode = GPU(TextureFilterMode)(c.filter);
        desc.readMode = GPU(TextureReadMode)(c.read);
        desc.sRGB = int(c.srgb);
        desc.normalizedCoords = int(c.normalized);
        desc.maxAnisotropy = unsigned(c.anisotropy);
        desc.mipmapFilterMode = GPU(TextureFilterMode)(c.mip_filter);
        desc.mipmapLevelBias = float(c.bias);
        desc.minMipmapLevelClamp = float(c.min_lod);
        desc.maxMipmapLevelClamp = float(c.max_lod);
#ifndef __HIPCC__
        desc.disableTrilinearOptimization = int(c.no_trilinear);
        desc.seamlessCubemap = int(c.seamless);
#endif
        return desc;
    }

    const Case& c;
    GPU(ResourceDesc) resource;
    GPU(Array_t) array{};
    GPU(MipmappedArray_t) chain{};
    GPU(TextureObject_t) texture{};
    GPU(SurfaceObject_t) surface{};
    void* memory{};
    Query* queries{};
    uint4* results{};
};

static char text[512];

// Returns null, or the call that failed and its error. With no queries, only makes the object.
// After a surface access, levels[0] holds the array as it then is.
extern "C" const char* record(const Case* spec, void* const* levels, const char* name, const Query* queries, int count,
                              uint4* out) {
    int function = 0;
    while (function < function_count && strcmp(function_names[function], name)) ++function;
    try {
        Scene scene(*spec);
        scene.allocate();
        for (int level = 0; count && level < spec->levels; ++level) scene.copy(levels[level], level, true);
        scene.create();
        if (count) scene.run(function, queries, count, out);
        if (count && spec->is_surface) scene.copy(levels[0], 0, false);
    } catch (const Refusal& refusal) {
        snprintf(text, sizeof text, "%s %s", refusal.call, GPU(GetErrorName)(refusal.error));
        return text;
    }
    return nullptr;
}

// Three lines: the GPU's name, its target and the runtime's version. Null if there is no GPU.
extern "C" const char* describe() {
    Properties gpu;
    int version = 0;
    if (GPU(GetDeviceProperties)(&gpu, 0) || GPU(RuntimeGetVersion)(&version)) return nullptr;
#ifdef __HIPCC__
    snprintf(text, sizeof text, "%.200s\n%.200s\n%d", gpu.name, gpu.gcnArchName, version);
#else
    snprintf(text, sizeof text, "%.200s\nsm_%d%d\n%d", gpu.name, gpu.major, gpu.minor, version);
#endif
    return text;
}
