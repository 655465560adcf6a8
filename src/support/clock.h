#pragma once

#include <chrono>
#include <cstdint>

namespace pinion {

/// Nanoseconds on the host's monotonic clock.
inline uint64_t host_time() noexcept {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<uint64_t>(now.count());
}

} // namespace pinion
