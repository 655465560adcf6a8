// The names of the tables' functions and of their parameters, for messages and traces.
#pragma once

#include "support/text.h"

namespace pinion::core {

struct Call {
    const char *name;
    const char *parameters; // as declared
};

namespace calls {
#define PI_FUNCTION(name, parameters) inline constexpr Call name{#name, #parameters};
#include <pinion/pi_ext_functions.def>
#include <pinion/pi_functions.def>
#undef PI_FUNCTION
} // namespace calls

/// A parameter's name, worked out only when it is to be shown.
struct Name {
    const Call &call;
    size_t index;

    std::string text() const;
    Name next() const { return {call, index + 1}; }
};

} // namespace pinion::core
