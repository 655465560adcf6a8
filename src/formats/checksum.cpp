#include "formats/checksum.h"

#include "support/error.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pinion {
namespace {

constexpr std::string_view checksum_magic = "PNSEAL01";
constexpr std::string_view comment_end = " PNSEAL01\n";

std::string trailer_of(std::string_view bytes) {
    const XXH64_hash_t hash = XXH3_64bits(bytes.data(), bytes.size());
    return std::string(reinterpret_cast<const char *>(&hash), sizeof hash).append(checksum_magic);
}

std::string comment_of(std::string_view text) {
    return format("// {:016x}{}", XXH3_64bits(text.data(), text.size()), comment_end);
}

} // namespace

std::string digest_of(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return format("{:016x}{:016x}", hash.high64, hash.low64);
}

void append_checksum(std::string &bytes) {
    bytes += trailer_of(bytes);
}

void append_checksum_as_comment(std::string &text) {
    text += comment_of(text);
}

std::optional<std::string_view> verify_checksum(std::string_view bytes) {
    const bool is_comment = bytes.ends_with(comment_end);
    const auto make_trailer = is_comment ? comment_of : trailer_of;
    const size_t size = make_trailer("").size();
    if (bytes.size() < size || !(is_comment || bytes.ends_with(checksum_magic)))
        return std::nullopt;
    const std::string_view contents = bytes.substr(0, bytes.size() - size);
    if (!bytes.ends_with(make_trailer(contents)))
        fail(PI_ERROR_INVALID_BINARY, "the binary is damaged: its checksum does not match");
    return contents;
}

} // namespace pinion
