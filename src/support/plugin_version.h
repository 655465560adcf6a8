#pragma once

#include <pinion/pi.h>

#include <cstring>
#include <string_view>

namespace pinion {

/// One of pi_plugin's version fields, which foreign code may have left unterminated.
template <size_t size>
std::string_view version_text(const char (&field)[size]) {
    return {field, strnlen(field, size)};
}

/// Whether `version` is ours, with or without a plugin's revision after it. PI's minor versions put
/// functions in the middle of the table, so no other will do.
inline bool is_our_pi_version(std::string_view version) {
    return version == _PI_H_VERSION_STRING || version.starts_with(_PI_H_VERSION_STRING ".");
}

} // namespace pinion
