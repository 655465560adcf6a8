#include "core/scheduling/queue.h"

#include "core/scheduling/watcher.h"
#include "core/tracing.h"

#include <algorithm>

namespace pinion::core {
namespace {

constexpr uint64_t retire_interval = 64;
constexpr size_t max_spare_commands = 4096;

} // namespace

Queue::Queue(Context &context, Device &device, pi_queue_properties flags)
    : ContextObject(kind, context), device_(device), flags_(flags) {}

Queue::~Queue() {
    context().unlist(*this);
}

// The commands of this queue that `command`, not yet among them, must come after.
template <class Visit>
void Queue::for_each_predecessor(const Command &command, Visit visit) {
    if (is_in_order() && !outstanding_.empty()) {
        visit(*outstanding_.back());
    } else if (command.follows_all()) {
        for (auto at = outstanding_.rbegin(); at != outstanding_.rend(); ++at) {
            visit(**at);
            if ((*at)->follows_all())
                break;
        }
    } else if (barrier_) {
        visit(*barrier_);
    }
}

Command &Queue::append(pi_command_type type, Operation &&operation, const Ordering &ordering,
                       bool observed) {
    const uint64_t now = is_profiling() ? device_.time() : 0;
    const std::lock_guard lock(mutex_);
    if (spare_.empty())
        spare_.push_back(make<Command>(context()));
    Command &command = *spare_.front();
    command.follows_all_ = std::holds_alternative<Marker>(operation) && ordering.waits.empty();

    size_t edge_count = ordering.waits.size();
    for_each_predecessor(command, [&](Command &) { ++edge_count; });
    command.edges_.reserve(edge_count);
    command.waits_.reserve(ordering.waits.size());
    if (const auto *launch = std::get_if<Launch>(&operation)) {
        command.arguments_ = launch->kernel->arguments();
        command.held_.emplace_back(*launch->kernel);
    }

    // Nothing fails from here on.
    command.queue_ = *this;
    command.sequence_ = sequence_.load(std::memory_order_relaxed) + 1;
    sequence_.store(command.sequence_, std::memory_order_release);
    command.type_ = type;
    command.is_observed_ = observed;
    command.operation_ = std::move(operation);
    command.queued_at_ = now;
    command.blockers_.store(1, std::memory_order_relaxed); // the caller, until it has let go
    for (pi_event handle : ordering.waits)
        command.depend_on(*command.waits_.emplace_back(*object_of<Event>(handle)));
    for_each_predecessor(command, [&](Command &earlier) { command.depend_on(earlier); });
    if (command.is_barrier())
        barrier_ = &command;
    outstanding_.splice(outstanding_.end(), spare_, spare_.begin());
    return command;
}

void Queue::enqueue(pi_command_type type, Operation &&operation, const Ordering &ordering,
                    bool blocking) {
    for (pi_event handle : ordering.waits)
        object_of<Event>(handle)->require_context(context(), "an event in wait_list");

    const bool observed = blocking || ordering.event || is_traced_;
    Command &command = append(type, std::move(operation), ordering, observed);
    const Ref<Command> event = observed ? command : Ref<Command>();
    const bool retire_now = command.sequence() % retire_interval == 0;

    if (command.edges_.empty() || command.blockers_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        ReadyList ready;
        try {
            command.start(ready);
        } catch (...) {
            command.end(ready, std::current_exception());
            throw;
        }
    }

    if (blocking) {
        event->wait();
        if (const pi_int32 status = event->status(); status < 0)
            fail(static_cast<pi_result>(status), "the command failed: {}", event->failure());
    } else if (retire_now) {
        retire();
    }
    if (ordering.event) {
        event->retain();
        *ordering.event = handle_of<Event>(*event);
    }
}

void Queue::finish() {
    drain(sequence_);
    retire();
    const std::lock_guard lock(mutex_);
    if (failure_) {
        const std::exception_ptr cause = std::exchange(failure_, nullptr);
        const Failure failure = failure_of(cause);
        fail(failure.code, "an earlier command failed: {}", failure.message);
    }
}

bool Queue::is_empty() {
    retire();
    return !last_not_yet(&Event::is_settled, UINT64_MAX);
}

Ref<Command> Queue::last_not_yet(bool (Event::*has_reached)() const noexcept, uint64_t last) {
    const std::lock_guard lock(mutex_);
    for (auto at = outstanding_.rbegin(); at != outstanding_.rend(); ++at)
        if ((*at)->sequence() <= last && !((**at).*has_reached)())
            return *at;
    return {};
}

Queue::Commands Queue::take_settled(std::list<DeferredRelease> &due) {
    Commands settled;
    const std::lock_guard lock(mutex_);
    // Out of order, one slow command would keep everything behind it. So look past it whenever the
    // list has doubled.
    const bool sweep = !is_in_order() && outstanding_.size() >= next_sweep_;
    for (auto at = outstanding_.begin(); at != outstanding_.end();) {
        const auto command = at++;
        if ((*command)->is_settled()) {
            if (barrier_ == command->get())
                barrier_ = nullptr;
            settled.splice(settled.end(), outstanding_, command);
        } else if (!sweep) {
            break;
        }
    }
    if (sweep || 2 * outstanding_.size() < next_sweep_)
        next_sweep_ = 2 * outstanding_.size();

    const uint64_t oldest = outstanding_.empty() ? UINT64_MAX : outstanding_.front()->sequence();
    while (!deferred_releases_.empty() && deferred_releases_.front().until < oldest)
        due.splice(due.end(), deferred_releases_, deferred_releases_.begin());
    return settled;
}

void Queue::retire() {
    poll();
    // Destructors may call the driver and the client, so they run outside the lock.
    std::list<DeferredRelease> due;
    Commands settled = take_settled(due);
    if (settled.empty())
        return;
    for (const Ref<Command> &command : settled) {
        if (is_traced_)
            tracing::record_command(*command);
        command->release_resources();
    }
    for (auto at = settled.begin(); at != settled.end();) {
        if ((*at)->has_one_holder())
            (*at++)->recycle();
        else
            at = settled.erase(at);
    }
    const std::lock_guard lock(mutex_);
    if (spare_.size() < max_spare_commands) {
        const size_t room = std::min(settled.size(), max_spare_commands - spare_.size());
        if (room == settled.size())
            spare_.splice(spare_.begin(), settled);
        else
            spare_.splice(spare_.begin(), settled, settled.begin(),
                          std::next(settled.begin(), static_cast<ptrdiff_t>(room)));
    }
}

void Queue::hold_until_retired(Object &object) {
    if (is_empty())
        return;
    const std::lock_guard lock(mutex_);
    if (!outstanding_.empty())
        deferred_releases_.push_back({sequence_, object});
}

void Queue::record_failure(const std::exception_ptr &cause) noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (failure_)
            return;
        failure_ = cause;
    }
    context().notify(failure_of(cause).message);
}

// The client will make no more calls, so somebody else has to retire what is left.
void Queue::abandon() {
    const auto retired_all = [queue = Ref<Queue>(*this)] {
        const bool done = queue->is_empty();
        queue->retire(); // one may have settled in between
        return done;
    };
    bool done = false;
    guarded("piQueueRelease", [&] { done = retired_all(); });
    if (!done)
        watch(retired_all);
}

} // namespace pinion::core
