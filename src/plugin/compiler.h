// Running pinion-cc. It is a child process, so its crash is only a failed build, and its LLVM never
// meets a driver's.
#pragma once

#include <string>
#include <string_view>

namespace pinion::plugin {

/// The OpenCL C extensions that pinion-cc accepts, for every target.
inline constexpr const char *compiler_extensions = PINION_OPENCL_EXTENSIONS;

/// Whether pinion-cc is there: at PINION_CC, or else beside this plugin.
bool has_compiler();

/// Compiles OpenCL C for one of pinion-cc's targets. Its messages go to `log`, even on failure.
std::string compile(std::string_view source, const std::string &target, const std::string &options,
                    std::string &log);

} // namespace pinion::plugin
