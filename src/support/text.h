// Formatting and splitting text.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace pinion {

/// Formats with arguments whose types are erased. Only text.cpp holds fmt's code, so that no Pinion
/// library depends on libfmt.so.
std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string format(fmt::format_string<Args...> pattern, Args &&...arguments) {
    return format_erased(pattern, fmt::make_format_args(arguments...));
}

/// The pieces between separators, less the empty ones. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string> &pieces, std::string_view separator);

/// Less the white space at both ends.
std::string_view trimmed(std::string_view text);

inline std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// What the C library calls an errno value.
std::string errno_text(int number);

} // namespace pinion
