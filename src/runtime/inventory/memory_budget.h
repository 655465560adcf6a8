// The count of one card's memory.
#pragma once

#include <pinion/memory.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

namespace pinion::runtime {

class Ledger {
public:
    /// Bytes that count as in use, or as pooled, until this goes.
    class Charge {
    public:
        Charge(Charge &&other) noexcept
            : ledger_(other.ledger_), account_(other.account_),
              bytes_(std::exchange(other.bytes_, 0)) {}
        ~Charge() {
            if (bytes_ != 0)
                ledger_.post(account_, nullptr, bytes_);
        }

        void set_pooled(bool is_pooled) {
            uint64_t *account = is_pooled ? &ledger_.state_.pooled : &ledger_.state_.in_use;
            ledger_.post(std::exchange(account_, account), account, bytes_);
        }
        /// The memory has really been had, so that it counts towards the peak.
        void confirm() { set_pooled(false); }

    private:
        friend class Ledger;
        Charge(Ledger &ledger, uint64_t bytes)
            : ledger_(ledger), account_(&ledger.state_.in_use), bytes_(bytes) {}

        Ledger &ledger_;
        uint64_t *account_;
        uint64_t bytes_;
    };

    void set_limits(uint64_t total, uint64_t headroom) { state_ = {0, total, headroom}; }

    /// Its `available` counts neither the pool nor other programs.
    pinion_budget state() const {
        const std::lock_guard lock(mutex_);
        pinion_budget state = state_;
        state.available = room();
        return state;
    }

    /// Nothing if there is no room.
    std::optional<Charge> charge(uint64_t bytes) {
        const std::lock_guard lock(mutex_);
        if (bytes > room())
            return std::nullopt;
        state_.in_use += bytes;
        return Charge(*this, bytes);
    }

private:
    uint64_t room() const {
        const uint64_t taken = state_.headroom + state_.in_use + state_.pooled;
        return state_.total - std::min(taken, state_.total);
    }

    void post(uint64_t *from, uint64_t *to, uint64_t bytes) {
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
