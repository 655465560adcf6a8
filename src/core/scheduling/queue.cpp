#include "core/scheduling/queue.h"

#include "core/scheduling/graph.h"
#include "core/scheduling/watcher.h"
#include "core/tracing.h"

#include <algorithm>

namespace pinion::core {
namespace {

constexpr uint64_t retire_interval = 64;
constexpr size_t max_spare_commands = 4096;

bool names(const Operation &operation, const Allocation &allocation) {
    bool is_named = false;
    for_each_pointer(operation,
                     [&](const void *pointer) { is_named |= allocation.contains(pointer); });
    return is_named;
}

} // namespace

Queue::Queue(Context &context, Device &device, pi_queue_properties flags)
    : ContextObject(kind, context), device_(device), flags_(flags) {}

Queue::~Queue() {
    context().unregister_queue(*this);
}

// Visits the commands that the queue's order puts before the next one. Those that they depend on in
// turn need no edge of their own.
template <class Visit>
void Queue::for_each_predecessor(bool follows_all, Visit visit) {
    if (is_in_order() && !outstanding_.empty()) {
        visit(*outstanding_.back());
    } else if (follows_all) {
        for (auto at = outstanding_.rbegin(); at != outstanding_.rend(); ++at) {
            visit(**at);
            if ((*at)->follows_all())
                break;
        }
    } else if (barrier_) {
        visit(*barrier_);
    }
}

template <class Work>
Command &Queue::append(Work &&work, Command::Placement placement, WaitList waits) {
    placement.queued_at = is_profiling() ? device_.time() : 0;
    const std::lock_guard lock(mutex_);
    if (spare_.empty())
        spare_.push_back(make<Command>(context()));
    Command &command = *spare_.front();
    size_t predecessor_count = 0;
    for_each_predecessor(placement.follows_all, [&](Command &) { ++predecessor_count; });
    command.reserve(waits.size(), predecessor_count);
    command.set_operation(std::forward<Work>(work));

    // Nothing fails from here on.
    placement.sequence = sequence_.load(std::memory_order_relaxed) + 1;
    command.attach(*this, placement);
    sequence_.store(placement.sequence, std::memory_order_release);
    for (size_t i = 0; i < waits.size(); ++i)
        command.add_wait(waits[i]);
    for_each_predecessor(placement.follows_all,
                         [&](Command &earlier) { command.depend_on(earlier); });
    if (command.is_barrier())
        barrier_ = &command;
    outstanding_.splice(outstanding_.end(), spare_, spare_.begin());
    return command;
}

template <class Work>
Ref<Event> Queue::submit(pi_command_type type, Work &&work, bool follows_all,
                         const EnqueueOptions &options) {
    for (size_t i = 0; i < options.waits.size(); ++i)
        options.waits[i].require_context(context(), "an event in wait_list");

    const bool observed = options.blocking || options.wants_event || is_traced_;
    Command &command =
        append(std::forward<Work>(work),
               {.type = type, .is_observed = observed, .follows_all = follows_all}, options.waits);
    Ref<Event> event = observed ? Ref<Event>(command) : Ref<Event>();
    const bool retire_now = command.sequence() % retire_interval == 0;

    if (command.commit()) {
        ReadyList ready;
        try {
            command.start(ready);
        } catch (...) {
            command.end(ready, std::current_exception());
            throw;
        }
    }

    if (options.blocking) {
        event->wait();
        if (const pi_int32 status = event->status(); status < 0)
            fail(static_cast<pi_result>(status), "the command failed: {}", event->failure());
    } else if (retire_now) {
        retire();
    }
    return options.wants_event ? std::move(event) : Ref<Event>();
}

Ref<Event> Queue::enqueue(pi_command_type type, Operation &&operation,
                          const EnqueueOptions &options) {
    const bool follows_all = std::holds_alternative<Marker>(operation) && options.waits.empty();
    return submit(type, std::move(operation), follows_all, options);
}

Ref<Event> Queue::enqueue_launch(const LaunchRequest &launch, const EnqueueOptions &options) {
    if (launch.grid.is_empty()) [[unlikely]]
        return enqueue(PI_COMMAND_TYPE_NDRANGE_KERNEL, Marker{}, options);
    return submit(PI_COMMAND_TYPE_NDRANGE_KERNEL, launch, false, options);
}

void Queue::cancel() {
    fail(PI_ERROR_UNSUPPORTED_FEATURE, "only the emulator can cancel a launch, and not device '{}'",
         device().properties().name);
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

Ref<Command> Queue::last_not_yet(bool (Event::*has_reached)() const noexcept, uint64_t last) const {
    const std::lock_guard lock(mutex_);
    for (auto at = outstanding_.rbegin(); at != outstanding_.rend(); ++at)
        if ((*at)->sequence() <= last && !((**at).*has_reached)())
            return *at;
    return {};
}

Queue::Commands Queue::take_settled(std::list<DeferredRelease> &due) {
    Commands settled;
    const std::lock_guard lock(mutex_);
    // In an out-of-order queue, one slow command would stop all later ones from being retired. So
    // the whole list is swept each time that its length has doubled.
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
    retire_all_finished();
    if (is_idle())
        return;
    const std::lock_guard lock(mutex_);
    if (!outstanding_.empty())
        deferred_releases_.push_back({sequence_, object});
}

void Queue::wait_for_users(const Allocation *allocation) {
    uint64_t last = allocation ? 0 : sequence_.load();
    if (allocation) {
        const std::lock_guard lock(mutex_);
        for (const Ref<Command> &command : outstanding_)
            // A driver has those that have cleared, with the launches that were merged into them.
            if (!command->is_settled() &&
                (command->is_cleared() || names(command->operation(), *allocation)))
                last = command->sequence();
    }
    if (last != 0 && !is_idle())
        drain(last);
    retire();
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

// The client will make no more calls on this queue, so the watcher thread retires what is left.
void Queue::on_last_release() {
    const auto retired_all = [queue = Ref<Queue>(*this)] {
        queue->retire_all_finished();
        const bool done = queue->is_idle();
        queue->retire(); // a command may have settled since the first pass
        return done;
    };
    bool done = false;
    guarded("releasing a queue", [&] { done = retired_all(); });
    if (!done)
        watch(retired_all);
}

} // namespace pinion::core
