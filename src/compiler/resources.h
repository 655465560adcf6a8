// The files that the compiler needs as it runs. Each comes from the folder toolchain/ beside the
// program if it is there, and otherwise from the system. packaging/bundle_compiler.py fills that.
#pragma once

#include <string>

namespace pinion::compiler {

enum class Resource { clang_headers, libclc, rocm_library, translator };

/// The file need not exist. The path is empty for a translator that is nowhere to be found.
std::string path_of(Resource resource);

/// A line for each, with its name in toolchain/, a space, and its path.
std::string list_resources();

} // namespace pinion::compiler
