// Which cards are held and which have been set aside, and the threads that wait for one.
#pragma once

#include "runtime/devices/selector.h"

#include <condition_variable>
#include <list>

namespace pinion::runtime {

class Arbiter {
public:
    using Deadline = std::optional<std::chrono::steady_clock::time_point>;

    explicit Arbiter(size_t device_count) : states_(device_count) {}

    /// Takes the first free card among `wanted`. If all are held, it waits behind those who came
    /// earlier for them. Null if the deadline passes, or once they have all been set aside.
    BackendView *acquire(const Views &wanted, Deadline deadline);
    void release(const PhysicalDevice &physical) noexcept;

    /// Why the card cannot be used. Empty if it can.
    std::string why_unusable(const PhysicalDevice &physical) const;
    void set_aside(const PhysicalDevice &physical, const std::string &reason);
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
    std::list<Request> requests_; // oldest first; none wants a card that is free
};

} // namespace pinion::runtime
