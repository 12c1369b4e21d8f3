#pragma once

#include <texunit/api/errors.h>

#include <string>

namespace texunit {

// From HIP's or CUDA's name.
hipError_t error_named(const std::string& name);

}  // namespace texunit
