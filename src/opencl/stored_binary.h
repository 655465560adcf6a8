// The binary that the plugin hands out: the driver's own, with the signatures that a driver
// forgets. docs/formats.md describes it.
#pragma once

#include "core/programs/module.h"

namespace pinion::opencl {

inline constexpr std::string_view stored_binary_version = "2";

/// By kernel name. Every parameter has a kind.
using Signatures = std::map<std::string, core::Signature>;

struct StoredBinary {
    Signatures signatures;
    std::string_view driver_binary;
};

bool is_stored_binary(std::string_view bytes);
std::string write_stored_binary(const StoredBinary &binary);

/// Bytes in any other format are taken to be a driver's own binary, with no signatures. Throws
/// PI_ERROR_INVALID_BINARY for one of ours that is damaged or of a later version.
StoredBinary read_stored_binary(std::string_view bytes);

/// Fills in what the type's name alone tells. Most names that are not OpenCL C's own are marked as
/// unresolved.
core::Parameter parameter_named(std::string name, std::string_view type,
                                pinion_parameter_kind kind);
/// Whether every parameter has a kind.
bool is_known(const core::Signature &signature);

} // namespace pinion::opencl
