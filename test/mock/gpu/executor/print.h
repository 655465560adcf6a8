// The host's half of a kernel's printf.
#pragma once

#include "executor/code.h"

namespace mock {

class PrintValues {
public:
    virtual ~PrintValues() = default;
    /// The next one, which has 4 bytes or 8.
    virtual uint64_t number(size_t size) = 0;
    virtual std::string text() = 0;
};

/// What a vendor documents that a conversion may have.
struct PrintRules {
    std::string_view conversions;
    bool has_variable_precision;
};

/// Throws a Fault for a conversion that is against the rules.
std::string printed(std::string_view pattern, const PrintRules &rules, PrintValues &values);

} // namespace mock
