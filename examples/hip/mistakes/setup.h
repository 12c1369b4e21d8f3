// What the mistakes and their corrections share: the parts that are right in both.
#pragma once

#include <hip/hip_runtime.h>

#include "../example.h"

template <class T>
hipResourceDesc new_array(int width, int height, unsigned flags = hipArrayDefault) {
    const hipChannelFormatDesc format = hipCreateChannelDesc<T>();
    hipResourceDesc resource{};
    resource.resType = hipResourceTypeArray;
    CHECK(hipMallocArray(&resource.res.array.array, &format, width, height, flags));
    return resource;
}

// Its texels are 0, 1, 2 and so on, row after row.
template <class T>
hipResourceDesc counting_array(int width, int height, unsigned flags = hipArrayDefault) {
    const hipResourceDesc resource = new_array<T>(width, height, flags);
    std::vector<T> texels(width * height);
    for (size_t i = 0; i < texels.size(); i++) texels[i] = i;
    const size_t row = width * sizeof(T);
    CHECK(hipMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), row, row, height, hipMemcpyHostToDevice));
    return resource;
}

// It holds 0, 1, 2 and so on. The host can read it after a synchronisation.
inline float* counting_memory(int count) {
    float* values;
    CHECK(hipMallocManaged(&values, count * sizeof(float)));
    for (int i = 0; i < count; i++) values[i] = i;
    return values;
}

inline hipResourceDesc linear_memory(float* values, int count) {
    hipResourceDesc resource{};
    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {values, hipCreateChannelDesc<float>(), count * sizeof(float)};
    return resource;
}

inline hipTextureDesc clamped() {
    hipTextureDesc modes{};
    modes.addressMode[0] = modes.addressMode[1] = modes.addressMode[2] = hipAddressModeClamp;
    return modes;
}

inline int expect(const float& result, float expected) {
    CHECK(hipDeviceSynchronize());
    printf("got %g, expected %g\n", result, expected);
    return verdict(result == expected);
}
