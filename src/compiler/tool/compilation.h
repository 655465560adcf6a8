// The compiler's jobs, from its inputs to the bytes of its output.
#pragma once

#include "compiler/options.h"

namespace pinion::compiler {

/// OpenCL C, SPIR-V, or compiled objects.
struct Input {
    std::string name;
    std::string bytes;
};

/// Each of these links its inputs into one.
std::string make_object(const std::vector<Input> &inputs, const Options &options);
std::string make_binary(const std::vector<Input> &inputs, const std::string &target,
                        const Options &options);
std::string make_pack(const std::vector<Input> &inputs, const std::vector<std::string> &targets,
                      const Options &options);

/// C and C++ source that defines `name` as the bytes, and `name`_size.
std::string as_c_array(const std::string &name, std::string_view bytes);

} // namespace pinion::compiler
