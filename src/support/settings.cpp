#include "support/settings.h"

#include "support/error.h"
#include "support/immortal.h"

#include <charconv>
#include <cstdlib>
#include <map>
#include <mutex>

namespace pinion {
namespace {

struct Overrides {
    std::mutex mutex;
    std::map<std::string, std::string, std::less<>> values;
};

} // namespace

std::optional<std::string> setting(const char *name) {
    auto &overrides = immortal<Overrides>();
    const std::lock_guard lock(overrides.mutex);
    const auto found = overrides.values.find(name);
    const char *value =
        found != overrides.values.end() ? found->second.c_str() : secure_getenv(name);
    if (!value || !*value)
        return std::nullopt;
    return value;
}

std::optional<uint64_t> number_setting(const char *name, uint64_t least, uint64_t most) {
    const std::optional<std::string> text = setting(name);
    if (!text)
        return std::nullopt;
    const size_t suffix = std::string_view("KMG").find(text->back());
    const size_t shift = suffix == std::string_view::npos ? 0 : 10 * (suffix + 1);
    const char *end = text->data() + text->size() - (shift ? 1 : 0);
    uint64_t number = 0;
    const auto parsed = std::from_chars(text->data(), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end || number > most >> shift ||
        number << shift < least)
        fail(PI_ERROR_INVALID_VALUE, "{} is '{}', but must be a whole number from {} to {}", name,
             *text, least, most);
    return number << shift;
}

std::string xdg_folder(const char *variable, const char *in_home) {
    if (const auto base = setting(variable); base && base->starts_with('/'))
        return format("{}/pinion", *base);
    const std::optional<std::string> home = setting("HOME");
    return home ? format("{}/{}/pinion", *home, in_home) : "";
}

void override_setting(const char *name, const char *value) {
    auto &overrides = immortal<Overrides>();
    const std::lock_guard lock(overrides.mutex);
    if (value)
        overrides.values.insert_or_assign(name, value);
    else
        overrides.values.erase(name);
}

} // namespace pinion
