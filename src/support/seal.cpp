#include "support/seal.h"

#include "support/error.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pinion {
namespace {

constexpr std::string_view magic = "PNSEAL01";
constexpr size_t seal_size = sizeof(XXH64_hash_t) + magic.size();

std::string seal_of(std::string_view bytes) {
    const XXH64_hash_t hash = XXH3_64bits(bytes.data(), bytes.size());
    return std::string(reinterpret_cast<const char *>(&hash), sizeof hash).append(magic);
}

} // namespace

void seal(std::string &bytes) {
    bytes += seal_of(bytes);
}

std::optional<std::string_view> unseal(std::string_view bytes) {
    if (bytes.size() < seal_size || !bytes.ends_with(magic))
        return std::nullopt;
    const std::string_view contents = bytes.substr(0, bytes.size() - seal_size);
    if (!bytes.ends_with(seal_of(contents)))
        fail(PI_ERROR_INVALID_BINARY, "the binary is damaged: its checksum does not match");
    return contents;
}

} // namespace pinion
