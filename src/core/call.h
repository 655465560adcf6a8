// The name of a front's C function and of its parameters, for messages and traces.
#pragma once

#include "support/text.h"

namespace pinion::core {

struct Call {
    const char *name;
    const char *parameters; // as in C, such as "(int count, void *list)", or only their names
};

/// A parameter's name, worked out only when it is to be shown.
struct Name {
    const Call &call;
    size_t index;

    std::string text() const;
    Name next() const { return {call, index + 1}; }
};

} // namespace pinion::core
