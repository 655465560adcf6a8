// Grants exclusive use of physical devices to threads, first come first served, and knows which
// devices have been set aside after a failure.
#pragma once

#include "runtime/devices/selector.h"

#include <condition_variable>
#include <list>

namespace pinion::runtime {

class Arbiter {
public:
    using Deadline = std::optional<std::chrono::steady_clock::time_point>;

    explicit Arbiter(size_t device_count) : states_(device_count) {}

    /// Takes the first free device among `wanted`. If all are held, it waits behind earlier
    /// requests for them. Null if the deadline passes, or once they have all been set aside.
    BackendView *acquire(const Views &wanted, Deadline deadline);
    void release(const PhysicalDevice &physical) noexcept;

    /// Says that the device is disabled or set aside. Empty if it is usable, even if it is held.
    std::string why_unusable(const PhysicalDevice &physical) const;
    void set_aside(const PhysicalDevice &physical, const std::string &reason);
    /// Undoes `set_aside`.
    void restore(const PhysicalDevice &physical);

private:
    struct State {
        bool is_held = false;
        std::string failure;
    };
    struct Request {
        const Views &wanted;
        BackendView *granted = nullptr;
        std::condition_variable wake;
    };

    void hand_to_oldest_request(const PhysicalDevice &physical) noexcept;

    mutable std::mutex mutex_;
    std::vector<State> states_;
    std::list<Request> requests_; // oldest first; none wants a device that is free
};

} // namespace pinion::runtime
