// What the examples share.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <vector>

// Ends the program if a call of the runtime fails.
#define CHECK(call)                                                                  \
    do {                                                                             \
        if (const int error = (call)) {                                              \
            printf("%s:%d: the runtime gave error %d\n", __FILE__, __LINE__, error); \
            exit(1);                                                                 \
        }                                                                            \
    } while (0)

// FNV-1a of a result's bytes: it is the same on a GPU only if every bit is.
template <class T>
uint32_t checksum(const std::vector<T>& values) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < values.size() * sizeof(T); i++) hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

// The same on every platform, unlike rand().
inline uint32_t noise() {
    static uint32_t state = 1;
    return (state = state * 1664525u + 1013904223u) >> 8;
}

inline int verdict(bool passed) {
    puts(passed ? "passed" : "FAILED");
    return !passed;
}
