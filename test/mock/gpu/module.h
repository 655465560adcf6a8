// A loaded image, for the two files that load and launch it.
#pragma once

#include "executor/code.h"

namespace mock {

struct Module : Object {
    Handle handle = nullptr;
    Image image;
    std::string copy_of_bytes;
    std::map<std::string, Handle> functions;
    std::map<std::string, Handle> variables;
};

/// Says what happened, and fails the call or the launch.
[[noreturn]] void report(const Fault &fault);

/// Limited by the kernel's own bounds, and by its registers.
size_t max_threads_of(const Function &function);

} // namespace mock
