#include "core/scheduling/driver_queue.h"

#include <thread>

namespace pinion::core {
namespace {

// The most driver calls between two fences. It bounds how much finished work stays unretired.
constexpr uint64_t fence_interval = 256;

} // namespace

DriverQueue::DriverQueue(Context &context, Device &device, pi_queue_properties flags,
                         size_t stream_count,
                         const std::function<std::unique_ptr<Stream>()> &create_stream)
    : Queue(context, device, flags), streams_(stream_count), streams_in_use_(stream_count) {
    for (StreamState &state : streams_)
        state.stream = create_stream();
}

// A command that follows its dependency on the same stream needs no wait. Any other command goes to
// the streams in turn.
DriverQueue::StreamState &DriverQueue::choose_stream(const Command &command) {
    if (streams_in_use_ == 1)
        return streams_.front();
    for (const Ref<Event> &event : command.waits())
        for (StreamState &state : streams_)
            if (state.last == event.get())
                return state;
    return streams_[next_stream_++ % streams_in_use_];
}

Fence &DriverQueue::fence_after_last(StreamState &state) {
    if (!state.last->fence()) {
        state.last->add_fence(state.stream->submit(Marker{}, {}, true));
        state.fenced = state.submitted;
        state.unfenced_calls = 0;
        state.can_merge = false;
    }
    state.stream->flush();
    return *state.last->fence();
}

void DriverQueue::wait_for_other_streams(const StreamState &state) {
    for (StreamState &other : streams_)
        if (&other != &state && other.last)
            waits_.push_back(&fence_after_last(other));
}

void DriverQueue::start(Command &command, ReadyList &ready) {
    const Ref<Queue> alive = command.was_deferred() ? *this : Ref<Queue>();
    const std::lock_guard lock(mutex_);
    StreamState &state = choose_stream(command);

    waits_.clear();
    for (const Ref<Event> &event : command.waits()) {
        if (event->status() <= PI_EVENT_COMPLETE || state.last == event.get())
            continue;
        waits_.push_back(event->fence());
        // A driver need not start unflushed work, even if another stream waits for it.
        if (Command *earlier = event->as_command();
            earlier && (&earlier->queue() != this || streams_.size() > 1))
            earlier->queue().flush();
    }
    if (command.follows_all())
        wait_for_other_streams(state);

    const bool blocks_other_streams = command.is_barrier() && streams_in_use_ > 1;
    const bool fenced =
        command.is_observed() || blocks_other_streams || state.unfenced_calls + 1 >= fence_interval;
    FencePtr fence = state.stream->submit(command.operation(), waits_, fenced);
    if (blocks_other_streams) {
        state.stream->flush();
        Fence *const barrier[] = {fence.get()};
        for (StreamState &other : streams_)
            if (&other != &state)
                other.stream->submit(Marker{}, barrier, false);
    } else if (command.was_deferred() || (fenced && !command.is_observed())) {
        state.stream->flush(); // the client may have flushed before this was submitted
    }

    command.next = nullptr;
    (state.last ? state.last->next : state.first) = &command;
    state.last = &command;
    ++state.submitted;
    if (fenced)
        state.fenced = state.submitted;
    state.unfenced_calls = fenced ? 0 : state.unfenced_calls + 1;
    state.can_merge = !fenced;
    state.merged = {};
    command.mark_submitted(std::move(fence), ready);
}

bool DriverQueue::merge(const LaunchRequest &launch) {
    if (!is_in_order())
        return false;
    std::unique_lock lock(mutex_);
    StreamState &state = streams_.front();
    if (state.unfenced_calls + 1 >= fence_interval) [[unlikely]] {
        lock.unlock();
        enqueue_launch(launch, {});
        retire(); // merged launches skip the queue's own periodic retirement
        return true;
    }
    // If the queue has a newer command, it is deferred, and this launch must wait behind it.
    if (!state.can_merge || !is_newest(*state.last))
        return false;
    Kernel &kernel = launch.kernel;
    if (const decltype(state.merged) current{&kernel, kernel.revision()}; state.merged != current) {
        state.last->hold_for(kernel);
        state.merged = current;
    }
    state.stream->launch(launch);
    ++state.unfenced_calls;
    return true;
}

// Ends the stream's commands up to its oldest fence, if the driver is done with them.
bool DriverQueue::end_oldest_batch(StreamState &state) {
    std::unique_lock lock(mutex_);
    if (state.taken >= std::max(state.fenced, state.finished))
        return false;
    Command *last = state.first;
    uint64_t position = state.taken + 1;
    for (; !last->fence() && position != state.finished; ++position)
        last = last->next;

    std::exception_ptr failure = position <= state.finished ? state.failure : nullptr;
    try {
        if (last->fence() && !last->fence()->is_done() && position > state.finished)
            return false;
    } catch (const Error &) {
        failure = std::current_exception();
    }
    Command *command = std::exchange(state.first, last->next);
    if (!state.first)
        state.last = nullptr;
    state.taken = position;
    last->next = nullptr;
    lock.unlock();

    // Callbacks run here, and may come back into this queue.
    ReadyList none;
    while (command)
        std::exchange(command, command->next)->finish(none, failure);
    return true;
}

void DriverQueue::poll() {
    const Ref<Queue> alive(*this); // a callback may drop the caller's hold
    for (StreamState &state : streams_)
        while (end_oldest_batch(state)) {
        }
}

void DriverQueue::flush() {
    for (const StreamState &state : streams_)
        state.stream->flush();
}

void DriverQueue::fence_submitted_work() {
    for (StreamState &state : streams_) {
        try {
            const std::lock_guard lock(mutex_);
            if (state.last)
                fence_after_last(state);
        } catch (const Error &) {
            finish_stream(state); // after a fault no fence can be had, and this returns at once
        }
    }
}

void DriverQueue::wait_for(Command &command) {
    command.sleep_until_cleared();
    if (command.status() > PI_EVENT_COMPLETE) {
        flush();
        command.fence()->wait();
    }
    // A driver may report a later fence just before an earlier one.
    for (poll(); command.status() > PI_EVENT_COMPLETE; poll())
        std::this_thread::yield();
    command.sleep_until_settled();
}

void DriverQueue::finish_stream(StreamState &state) {
    std::unique_lock lock(mutex_);
    const uint64_t submitted = state.submitted;
    state.can_merge = false;
    lock.unlock();
    std::exception_ptr failure;
    try {
        state.stream->finish();
    } catch (const Error &) {
        failure = std::current_exception();
        record_failure(failure);
    }
    lock.lock();
    state.finished = std::max(state.finished, submitted);
    state.failure = failure;
    if (state.submitted == submitted)
        state.unfenced_calls = 0;
}

void DriverQueue::drain(uint64_t last) {
    while (const auto held = last_not_yet(&Event::is_cleared, last))
        held->sleep_until_cleared();
    for (StreamState &state : streams_)
        finish_stream(state);
    retire();
    // Another thread may have ended some of the commands, and still be running their callbacks.
    while (const auto ending = last_not_yet(&Event::is_settled, last))
        ending->sleep_until_settled();
}

pi_native_handle DriverQueue::native() {
    const std::lock_guard lock(mutex_);
    if (streams_in_use_ > 1) {
        waits_.clear();
        wait_for_other_streams(streams_.front());
        streams_.front().stream->submit(Marker{}, waits_, false);
        streams_in_use_ = 1;
    }
    return streams_.front().stream->native();
}

} // namespace pinion::core
