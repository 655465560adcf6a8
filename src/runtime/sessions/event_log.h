// Counts a session's commands in flight, limits their number, and keeps their failures and times.
#pragma once

#include "runtime/plugin_table.h"

#include <pinion/device.h>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace pinion::runtime {

/// An event costs about as much as a launch. So unless commands are timed, only the last of a
/// *batch* on the session's in-order queue gets one, and the whole batch succeeds or fails with it.
/// A command is *lost* if the call that should have enqueued it failed.
///
/// The plugin is never called under the lock, since it may run the application's callbacks.
class EventLog {
public:
    /// A command that is about to be enqueued.
    struct Ticket {
        pinion_profile_entry *tag;
        pi_queue queue;
        bool is_foreign;
        bool wants_event;
        uint64_t eventless_before; // the commands with no event that were enqueued before this one

        bool is_on_own_queue() const { return !queue && !is_foreign; }
    };

    EventLog(const PluginTable &pi, size_t limit, bool profiles)
        : pi_(pi), limit_(limit), profiles_(profiles) {}

    /// Comes before each enqueue, and `add` or `add_loss` after it.
    /// `queue` is null for the session's own, or else another that runs in order.
    Ticket announce(std::string_view tag, pi_queue queue = nullptr);
    /// The same for a command that the application has put on any queue.
    Ticket announce_foreign(std::string_view tag);
    /// Takes ownership of `event`, which may be null. With `limit` commands in flight, it blocks
    /// until the older half have ended.
    void add(const Ticket &ticket, pi_event event);
    void add_loss(const Ticket &ticket, const Error &cause);
    /// Accounts for the commands whose events have ended.
    void collect();

    /// These two go around piQueueFinish. `end_batch` closes the open batch, which has no event,
    /// and gives its size. `note_finish` then records how that batch ended.
    uint64_t end_batch();
    void note_finish(uint64_t batch, const std::optional<Error> &failure);

    /// Each gives the first failure, or loss, since it was last called.
    std::optional<Error> take_failure();
    std::optional<Error> take_loss();

    /// The commands that are not known to have ended. It takes no lock.
    uint64_t pending() const { return pending_.load(std::memory_order_relaxed); }
    pinion_event_summary summary() const;
    std::vector<pinion_profile_entry> profile() const;
    void reset_profile();

private:
    struct Entry {
        Held<pi_event> event;
        pinion_profile_entry *tag; // of the last command in the batch
        uint64_t commands;
        pi_queue queue;
        bool is_foreign;
    };

    pinion_profile_entry &entry_for(std::string_view tag);
    uint64_t batch_up_to(uint64_t eventless);
    bool account_for(const Entry &entry);
    void wait_for(const std::vector<Entry> &entries);
    /// Comes after each change of the counts, under the lock.
    void recount() {
        pending_.store(counts_.total - counts_.succeeded - counts_.failed - counts_.lost,
                       std::memory_order_relaxed);
    }

    const PluginTable &pi_;
    const size_t limit_;
    const bool profiles_;

    mutable std::mutex mutex_;
    std::deque<Entry> entries_; // oldest first
    // Commands that were enqueued with no event, ever, and how many of them are in a batch so far.
    uint64_t eventless_ = 0;
    uint64_t batched_ = 0;
    std::map<std::string, pinion_profile_entry, std::less<>> tags_;
    std::vector<pinion_profile_entry *> tag_order_;
    pinion_event_summary counts_{};
    std::atomic<uint64_t> pending_ = 0;
    std::optional<Error> failure_;
    std::optional<Error> loss_;
};

} // namespace pinion::runtime
