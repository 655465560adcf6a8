#include "runtime/sessions/event_log.h"

#include <utility>

namespace pinion::runtime {
namespace {

constexpr size_t max_tags = 4096;

bool is_bad_argument(pi_result code) {
    return code == PI_ERROR_MEM_COPY_OVERLAP || (code <= PI_ERROR_INVALID_VALUE && code > -100);
}

} // namespace

pinion_profile_entry &EventLog::entry_for(std::string_view tag) {
    if (const auto known = tags_.find(tag); known != tags_.end())
        return known->second;
    tag_order_.reserve(tag_order_.size() + 1);
    const auto [entry, is_new] =
        tags_.try_emplace(std::string(tags_.size() < max_tags ? tag : "(other tags)"));
    if (is_new) {
        entry->second.tag = entry->first.c_str();
        tag_order_.push_back(&entry->second);
    }
    return entry->second;
}

EventLog::Ticket EventLog::announce(std::string_view tag, pi_queue queue) {
    const std::lock_guard lock(mutex_);
    const bool ends_batch = profiles_ || queue || 2 * (eventless_ - batched_ + 1) >= limit_;
    return {&entry_for(tag), queue, false, limit_ != 0 && ends_batch, eventless_};
}

EventLog::Ticket EventLog::announce_foreign(std::string_view tag) {
    const std::lock_guard lock(mutex_);
    return {&entry_for(tag), nullptr, true, limit_ != 0, eventless_};
}

// Closes a batch after that many of the commands with no event, and gives its size. A command that
// another thread has added since may be later in the queue, so it must go to the next batch.
uint64_t EventLog::batch_up_to(uint64_t eventless) {
    return eventless > batched_ ? eventless - std::exchange(batched_, eventless) : 0;
}

void EventLog::add(const Ticket &ticket, pi_event event) {
    Held<pi_event> held(event, pi_.piEventRelease);
    std::unique_lock lock(mutex_);
    if (event)
        entries_.push_back(
            {std::move(held), ticket.tag,
             1 + (ticket.is_on_own_queue() ? batch_up_to(ticket.eventless_before) : 0),
             ticket.queue, ticket.is_foreign});
    else
        ++eventless_;
    ++ticket.tag->count;
    ++counts_.total;
    recount();
    counts_.most_pending = std::max(counts_.most_pending, pending());
    if (entries_.empty() || pending() < limit_)
        return;
    std::vector<Entry> older;
    for (uint64_t taken = 0; !entries_.empty() && 2 * taken < limit_; entries_.pop_front())
        taken += older.emplace_back(std::move(entries_.front())).commands;
    lock.unlock();
    wait_for(older);
}

void EventLog::wait_for(const std::vector<Entry> &entries) {
    const auto wait = [&](const Entry &entry) {
        pi_event event = entry.event.get();
        pi_.piEventsWait(1, &event);
    };
    wait(entries.back()); // on an in-order queue, this covers the earlier ones
    for (const Entry &entry : entries)
        while (!account_for(entry))
            wait(entry);
}

void EventLog::add_loss(const Ticket &ticket, const Error &cause) {
    const std::lock_guard lock(mutex_);
    ++counts_.total;
    ++counts_.lost;
    if (!loss_ && !is_bad_argument(cause.code()))
        loss_.emplace(cause.code(),
                      format("'{}' was not enqueued: {}", ticket.tag->tag, cause.what()));
}

// Adds the entry's outcome and time to the counts. False if its command has not ended yet.
bool EventLog::account_for(const Entry &entry) {
    pi_event event = entry.event.get();
    pi_int32 status = 0;
    const pi_result asked = pi_.piEventGetInfo(event, PI_EVENT_INFO_COMMAND_EXECUTION_STATUS,
                                               sizeof status, &status, nullptr);
    if (asked == PI_SUCCESS && status > PI_EVENT_COMPLETE)
        return false;
    if (asked != PI_SUCCESS || status < 0) {
        const std::string cause = asked != PI_SUCCESS
                                      ? pi_.describe(asked, "piEventGetInfo")
                                      : pi_.describe(pi_.piEventsWait(1, &event), "piEventsWait");
        const std::lock_guard lock(mutex_);
        counts_.failed += entry.commands;
        recount();
        if (!failure_)
            failure_.emplace(asked != PI_SUCCESS ? asked : static_cast<pi_result>(status),
                             format("'{}'{} failed: {}", entry.tag->tag,
                                    entry.commands > 1 ? ", or a command before it," : "", cause));
        return true;
    }
    const auto time = [&](pi_profiling_info query) {
        return profiles_ ? pi_.value<pi_uint64>(pi_.piEventGetProfilingInfo, event, query) : 0;
    };
    const uint64_t start = time(PI_PROFILING_INFO_COMMAND_START);
    const uint64_t end = time(PI_PROFILING_INFO_COMMAND_END);
    const std::lock_guard lock(mutex_);
    counts_.succeeded += entry.commands;
    recount();
    entry.tag->nanoseconds += start != 0 && end > start ? end - start : 0;
    return true;
}

// The events of a queue that runs in order are polled only up to the first that has not ended. The
// calls of the plugin then do not grow with the work in flight.
void EventLog::collect() {
    std::unique_lock lock(mutex_);
    if (entries_.empty())
        return;
    std::deque<Entry> taken;
    taken.swap(entries_);
    lock.unlock();
    std::vector<pi_queue> busy;
    std::erase_if(taken, [&](const Entry &entry) {
        if (!entry.is_foreign && std::ranges::count(busy, entry.queue) != 0)
            return false;
        const bool has_ended = account_for(entry);
        if (!has_ended && !entry.is_foreign)
            quietly([&] { busy.push_back(entry.queue); }); // without it, only more are polled
        return has_ended;
    });
    lock.lock();
    std::ranges::move(entries_, std::back_inserter(taken)); // those that were added meanwhile
    taken.swap(entries_);
}

uint64_t EventLog::end_batch() {
    const std::lock_guard lock(mutex_);
    return batch_up_to(eventless_);
}

void EventLog::note_finish(uint64_t batch, const std::optional<Error> &failure) {
    const std::lock_guard lock(mutex_);
    (failure ? counts_.failed : counts_.succeeded) += batch;
    recount();
    if (!failure_)
        failure_ = failure;
}

std::optional<Error> EventLog::take_failure() {
    const std::lock_guard lock(mutex_);
    return std::exchange(failure_, std::nullopt);
}

std::optional<Error> EventLog::take_loss() {
    const std::lock_guard lock(mutex_);
    return std::exchange(loss_, std::nullopt);
}

pinion_event_summary EventLog::summary() const {
    const std::lock_guard lock(mutex_);
    pinion_event_summary summary = counts_;
    summary.pending = pending();
    return summary;
}

std::vector<pinion_profile_entry> EventLog::profile() const {
    const std::lock_guard lock(mutex_);
    std::vector<pinion_profile_entry> entries;
    for (const pinion_profile_entry *entry : tag_order_)
        if (entry->count != 0)
            entries.push_back(*entry);
    return entries;
}

void EventLog::reset_profile() {
    const std::lock_guard lock(mutex_);
    for (pinion_profile_entry *entry : tag_order_)
        *entry = {entry->tag};
}

} // namespace pinion::runtime
