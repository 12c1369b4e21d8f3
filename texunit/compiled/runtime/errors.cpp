#include "errors.h"

#include <utility>

namespace texunit {
namespace {

__thread hipError_t last_error;

struct ErrorRow {
    int code;
    const char *hip_name, *cuda_name, *text;
};
constexpr ErrorRow error_rows[] = {{0, "hipSuccess", "cudaSuccess", "no error"},
#define TEXUNIT_ROW(hip, cuda, code, text) {code, "hipError" #hip, "cudaError" #cuda, text},
                                   TEXUNIT_ERRORS(TEXUNIT_ROW)
#undef TEXUNIT_ROW
};
constexpr ErrorRow unrecognized_error{-1, "hipErrorUnknown", "unrecognized error code", "unrecognized error code"};

const ErrorRow& row_of(hipError_t error) {
    for (const ErrorRow& row : error_rows)
        if (row.code == error) return row;
    return unrecognized_error;
}

}  // namespace

hipError_t error_named(const std::string& name) {
    for (const ErrorRow& row : error_rows)
        if (name == row.hip_name || name == row.cuda_name) return hipError_t(row.code);
    return hipErrorUnknown;
}

hipError_t fail(hipError_t error) { return last_error = error; }

}  // namespace texunit

hipError_t hipGetLastError() { return std::exchange(texunit::last_error, hipSuccess); }
hipError_t hipPeekAtLastError() { return texunit::last_error; }
const char* hipGetErrorName(hipError_t error) { return texunit::row_of(error).hip_name; }
const char* cudaGetErrorName(hipError_t error) { return texunit::row_of(error).cuda_name; }
const char* hipGetErrorString(hipError_t error) { return texunit::row_of(error).text; }
