// Messages on standard error, for the topics that PINION_LOG lists.
#pragma once

#include "support/text.h"

namespace pinion {

bool is_logged(std::string_view topic);
void log_erased(std::string_view topic, fmt::string_view pattern,
                fmt::format_args arguments) noexcept;

/// Reads the setting each time, so it does not belong on a hot path.
template <class... Args>
void log(std::string_view topic, fmt::format_string<Args...> pattern,
         Args &&...arguments) noexcept {
    log_erased(topic, pattern, fmt::make_format_args(arguments...));
}

} // namespace pinion
