// A loaded image, for the two files that load and launch it.
#pragma once

#include "core.h"
#include "support/shared_library.h"

#include <pinion/kernel.h>

#include <optional>

namespace mock {

struct Module : Object {
    Handle handle = nullptr;
    Image image;
    std::string copy_of_bytes;
    std::optional<pinion::SharedLibrary> twin;
    std::map<std::string, Handle> functions;
    std::map<std::string, Handle> variables;
};

/// Limited by the kernel's own bounds, and by its registers.
size_t max_threads_of(const Function &function);

} // namespace mock
