// A client's functions that are to run when an object is destroyed.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace pinion::core {

class DestructorCallbacks {
public:
    /// PI runs its callbacks in the order of their registration, and OpenCL in the reverse.
    enum class Turn : uint8_t { first, last };

    void add(Turn turn, std::function<void()> callback) {
        const std::lock_guard lock(mutex_);
        callbacks_.insert(turn == Turn::first ? callbacks_.begin() : callbacks_.end(),
                          std::move(callback));
    }

    bool empty() const {
        const std::lock_guard lock(mutex_);
        return callbacks_.empty();
    }

    /// Only the thread that destroys the object can still reach it, so this takes no lock.
    void run() const noexcept {
        for (const std::function<void()> &callback : callbacks_)
            callback();
    }

private:
    mutable std::mutex mutex_;
    std::list<std::function<void()>> callbacks_;
};

} // namespace pinion::core
