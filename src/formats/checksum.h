// A checksum at the end of a file, where readers of ELF and the like never look.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pinion {

inline constexpr size_t checksum_size = 16;

/// The 128-bit XXH3 hash, in 32 hexadecimal digits.
std::string digest_of(std::string_view bytes);

/// Appends the XXH3 hash of `bytes`, as 8 little-endian bytes, and the 8 characters "PNSEAL01".
void append_checksum(std::string &bytes);
/// The form for text that other tools must still read, such as PTX. Appends a line with "// ", the
/// hash in 16 hexadecimal digits, a space and "PNSEAL01".
void append_checksum_as_comment(std::string &text);

/// Returns the bytes before the checksum, or nothing if there is no checksum of either form. Throws
/// PI_ERROR_INVALID_BINARY if there is one and it does not match.
std::optional<std::string_view> verify_checksum(std::string_view bytes);

} // namespace pinion
