// Which cards are held and which have been set aside, and the threads that wait for one.
#pragma once

#include "runtime/devices/selector.h"

#include <condition_variable>
#include <list>

namespace pinion::runtime {

class Roster {
public:
    using Deadline = std::optional<std::chrono::steady_clock::time_point>;

    explicit Roster(size_t card_count) : cards_(card_count) {}

    /// Takes the first free card among `wanted`. If all are held, it waits behind those who came
    /// earlier for them. Null if the deadline passes, or once they have all been set aside.
    Route *take(const Routes &wanted, Deadline deadline);
    void give_back(const Card &card) noexcept;

    /// Why the card cannot be used. Empty if it can.
    std::string obstacle(const Card &card) const;
    void set_aside(const Card &card, const std::string &reason);
    void take_back(const Card &card);

private:
    struct State {
        bool is_held = false;
        std::string failure;
    };
    struct Waiter {
        const Routes &wanted;
        Route *granted = nullptr;
        std::condition_variable wake;
    };

    void hand_on(const Card &card) noexcept;

    mutable std::mutex mutex_;
    std::vector<State> cards_;
    std::list<Waiter> waiters_; // oldest first; none wants a card that is free
};

} // namespace pinion::runtime
