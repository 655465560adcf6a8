// OpenCL's build options.
#pragma once

#include <string>
#include <vector>

namespace pinion::compiler {

struct Options {
    std::vector<std::string> frontend; // for Clang
    bool optimize = true;
    bool keep_line_tables = false;

    /// Adds the options in a string such as piProgramBuild takes. Quotes and backslashes work as in
    /// a shell. Throws PI_ERROR_INVALID_BUILD_OPTIONS.
    void parse(const std::string &text);
};

} // namespace pinion::compiler
