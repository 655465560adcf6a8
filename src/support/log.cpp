#include "support/log.h"

#include "support/settings.h"

#include <algorithm>
#include <cstdio>

namespace pinion {

bool is_logged(std::string_view topic) {
    const std::string topics = setting("PINION_LOG").value_or("");
    return std::ranges::any_of(split(topics, ','), [&](std::string_view word) {
        return word == topic || word == "all" || word == "1" ||
               (word == "errors" && topic == "failures");
    });
}

void log_erased(std::string_view topic, fmt::string_view pattern,
                fmt::format_args arguments) noexcept {
    try {
        if (is_logged(topic))
            std::fprintf(stderr, "pinion: %s\n", format_erased(pattern, arguments).c_str());
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a lost line fails no call
    }
}

} // namespace pinion
