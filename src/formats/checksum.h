// A checksum at the end of a file, where readers of ELF and the like never look.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pinion {

inline constexpr size_t seal_size = 16;

/// The 128-bit XXH3 hash, in 32 hexadecimal digits.
std::string digest_of(std::string_view bytes);

/// Appends the XXH3 hash of `bytes`, as 8 little-endian bytes, and the 8 characters "PNSEAL01".
void seal(std::string &bytes);
/// For text that other tools must still read: a last line with "// ", the hash in 16 hexadecimal
/// digits, a space and those 8 characters.
void seal_as_comment(std::string &text);

/// What was sealed, or nothing if there is no seal. Throws PI_ERROR_INVALID_BINARY on damage.
std::optional<std::string_view> unseal(std::string_view bytes);

} // namespace pinion
