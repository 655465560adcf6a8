// Catching OpenCL C that is given where a binary belongs.
#pragma once

#include "support/error.h"

namespace pinion {

/// Throws PI_ERROR_INVALID_BINARY if the bytes look like source. Every binary format has a zero
/// byte near its start, except PTX and LLVM's assembly, which are known by their directives.
inline void check_is_not_source(std::string_view binary) {
    const auto has = [&](std::string_view part) { return binary.find(part) != binary.npos; };
    if (binary.find('\0') >= binary.size() - 1 && !has(".version ") && !has("target triple") &&
        (has("#include") || (has("kernel") && has("void"))))
        fail(PI_ERROR_INVALID_BINARY,
             "the {} bytes are OpenCL C, not a binary; give them as source", binary.size());
}

} // namespace pinion
