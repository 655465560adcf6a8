// The binary that the plugin hands out: the driver's own, with the signatures that a driver
// forgets. docs/formats.md describes it.
#pragma once

#include "plugin/module.h"

namespace pinion::opencl {

/// By kernel name. Every parameter has a kind.
using Signatures = std::map<std::string, plugin::Signature>;

struct StoredBinary {
    Signatures signatures;
    std::string_view driver_binary;
};

bool is_stored_binary(std::string_view bytes);
std::string write_stored_binary(const StoredBinary &binary);

/// Bytes in any other format are taken to be a driver's own binary, with no signatures. Throws
/// PI_ERROR_INVALID_BINARY for one of ours that is damaged or of a later version.
StoredBinary read_stored_binary(std::string_view bytes);

/// The size of a scalar or vector type of OpenCL C, and 0 for any other name.
size_t size_of_type(std::string_view name);

} // namespace pinion::opencl
