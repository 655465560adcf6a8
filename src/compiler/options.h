// OpenCL's build options.
#pragma once

#include "formats/check_plan.h"

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace pinion::compiler {

struct Options {
    std::vector<std::string> frontend; // for Clang
    bool optimize = true;
    bool keep_line_tables = false;
    Checks checks;
    bool rounds_correctly = false; // divisions and square roots of floats
    unsigned sub_group_size =
        0; // on the host, for kernels that require none; 0 for the processor's
    std::map<std::string, std::string> headers; // by name, found before any file
    std::chrono::seconds time_limit{};
    std::string translator; // the path of llvm-spirv, or empty to search for it

    /// Whether variables are kept for a debugger. Checks need them in registers.
    bool is_for_debugger() const { return keep_line_tables && !optimize && !checks; }

    /// Adds the options in a string such as piProgramBuild takes. Quotes and backslashes work as in
    /// a shell. Notes on standard error each hint for another compiler. Throws
    /// PI_ERROR_INVALID_BUILD_OPTIONS.
    void parse(const std::string &text);
    /// The front end's options that mean the same on another machine, as a string for `parse`.
    std::string portable_text() const;
};

} // namespace pinion::compiler
