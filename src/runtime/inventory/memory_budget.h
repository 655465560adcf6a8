// How much of a physical device's memory is in use or pooled, over all of its sessions.
// Thread-safe.
#pragma once

#include <pinion/memory.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

namespace pinion::runtime {

class MemoryBudget {
public:
    /// Bytes that count as in use, or as pooled, until the reservation is destroyed.
    class Reservation {
    public:
        Reservation(Reservation &&other) noexcept
            : budget_(other.budget_), counter_(other.counter_),
              bytes_(std::exchange(other.bytes_, 0)) {}
        ~Reservation() {
            if (bytes_ != 0)
                budget_.move_bytes(counter_, nullptr, bytes_);
        }

        void set_pooled(bool is_pooled) {
            uint64_t *counter = is_pooled ? &budget_.state_.pooled : &budget_.state_.in_use;
            budget_.move_bytes(std::exchange(counter_, counter), counter, bytes_);
        }
        /// Says that the allocation has succeeded. Only then does it count towards the peak.
        void confirm() { set_pooled(false); }

    private:
        friend class MemoryBudget;
        Reservation(MemoryBudget &budget, uint64_t bytes)
            : budget_(budget), counter_(&budget.state_.in_use), bytes_(bytes) {}

        MemoryBudget &budget_;
        uint64_t *counter_;
        uint64_t bytes_;
    };

    void set_limits(uint64_t total, uint64_t headroom) { state_ = {0, total, headroom}; }

    /// The result's `available` treats pooled bytes as taken, and ignores other processes.
    /// MemoryPool::budget corrects both.
    pinion_budget state() const {
        const std::lock_guard lock(mutex_);
        pinion_budget state = state_;
        state.available = room();
        return state;
    }

    /// Empty if the bytes do not fit.
    std::optional<Reservation> reserve(uint64_t bytes) {
        const std::lock_guard lock(mutex_);
        if (bytes > room())
            return std::nullopt;
        state_.in_use += bytes;
        return Reservation(*this, bytes);
    }

private:
    uint64_t room() const {
        const uint64_t taken = state_.headroom + state_.in_use + state_.pooled;
        return state_.total - std::min(taken, state_.total);
    }

    void move_bytes(uint64_t *from, uint64_t *to, uint64_t bytes) {
        const std::lock_guard lock(mutex_);
        *from -= bytes;
        if (to)
            *to += bytes;
        if (to == &state_.in_use)
            state_.peak = std::max(state_.peak, state_.in_use);
    }

    mutable std::mutex mutex_;
    pinion_budget state_{};
};

} // namespace pinion::runtime
