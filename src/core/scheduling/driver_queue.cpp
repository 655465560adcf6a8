#include "core/scheduling/driver_queue.h"

#include <thread>

namespace pinion::core {
namespace {

// The most driver calls that one fence vouches for, and so about how many may linger.
constexpr uint64_t fence_interval = 256;

} // namespace

DriverQueue::DriverQueue(Context &context, Device &device, pi_queue_properties flags,
                         size_t stream_count,
                         const std::function<std::unique_ptr<Stream>()> &create_stream)
    : Queue(context, device, flags), lanes_(stream_count), lanes_in_use_(stream_count) {
    for (Lane &lane : lanes_)
        lane.stream = create_stream();
}

// Following a dependency on its own stream is free. Otherwise take turns.
DriverQueue::Lane &DriverQueue::choose_lane(const Command &command) {
    if (lanes_in_use_ == 1)
        return lanes_.front();
    for (const Ref<Event> &event : command.waits())
        for (Lane &lane : lanes_)
            if (lane.last == event.get())
                return lane;
    return lanes_[next_lane_++ % lanes_in_use_];
}

Fence &DriverQueue::fence_after_last(Lane &lane) {
    if (!lane.last->fence()) {
        lane.last->add_fence(lane.stream->submit(Marker{}, {}, {}, true));
        lane.fenced = lane.submitted;
        lane.unfenced_calls = 0;
        lane.is_open = false;
    }
    lane.stream->flush();
    return *lane.last->fence();
}

void DriverQueue::wait_for_other_lanes(const Lane &lane) {
    for (Lane &other : lanes_)
        if (&other != &lane && other.last)
            waits_.push_back(&fence_after_last(other));
}

void DriverQueue::start(Command &command, Ready &ready) {
    const Ref<Queue> alive = command.was_held() ? *this : Ref<Queue>();
    const std::lock_guard lock(mutex_);
    Lane &lane = choose_lane(command);

    waits_.clear();
    for (const Ref<Event> &event : command.waits()) {
        if (event->status() <= PI_EVENT_COMPLETE || lane.last == event.get())
            continue;
        waits_.push_back(event->fence());
        // A driver need not start unflushed work, even if another stream waits for it.
        if (Command *earlier = event->as_command();
            earlier && (&earlier->queue() != this || lanes_.size() > 1))
            earlier->queue().flush();
    }
    if (command.follows_all())
        wait_for_other_lanes(lane);

    const bool blocks_other_lanes = command.is_barrier() && lanes_in_use_ > 1;
    const bool fenced =
        command.is_observed() || blocks_other_lanes || lane.unfenced_calls + 1 >= fence_interval;
    FencePtr fence = lane.stream->submit(command.operation(), command.arguments(), waits_, fenced);
    if (blocks_other_lanes) {
        lane.stream->flush();
        Fence *const barrier[] = {fence.get()};
        for (Lane &other : lanes_)
            if (&other != &lane)
                other.stream->submit(Marker{}, {}, barrier, false);
    } else if (command.was_held() || (fenced && !command.is_observed())) {
        lane.stream->flush(); // the client's own flush may have come and gone
    }

    command.next = nullptr;
    (lane.last ? lane.last->next : lane.first) = &command;
    lane.last = &command;
    ++lane.submitted;
    if (fenced)
        lane.fenced = lane.submitted;
    lane.unfenced_calls = fenced ? 0 : lane.unfenced_calls + 1;
    lane.is_open = !fenced;
    lane.merged = {};
    command.mark_submitted(std::move(fence), ready);
}

bool DriverQueue::merge(const Launch &launch) {
    if (!is_in_order())
        return false;
    std::unique_lock lock(mutex_);
    Lane &lane = lanes_.front();
    if (lane.unfenced_calls + 1 >= fence_interval) [[unlikely]] {
        lock.unlock();
        enqueue(PI_COMMAND_TYPE_NDRANGE_KERNEL, launch, {});
        retire(); // commands are too rare here for the usual occasion to come
        return true;
    }
    // A newer command would be one that is held, and this launch must come after it.
    if (!lane.is_open || !is_newest(*lane.last))
        return false;
    Kernel &kernel = *launch.kernel;
    if (const decltype(lane.merged) current{&kernel, kernel.revision()}; lane.merged != current) {
        lane.last->hold_for(kernel);
        lane.merged = current;
    }
    lane.stream->launch(launch, kernel.arguments());
    ++lane.unfenced_calls;
    return true;
}

// Ends the lane's commands up to its first fence, if the driver is done with them.
bool DriverQueue::end_oldest_run(Lane &lane) {
    std::unique_lock lock(mutex_);
    if (lane.taken >= std::max(lane.fenced, lane.finished))
        return false;
    Command *last = lane.first;
    uint64_t position = lane.taken + 1;
    for (; !last->fence() && position != lane.finished; ++position)
        last = last->next;

    std::exception_ptr failure = position <= lane.finished ? lane.failure : nullptr;
    try {
        if (last->fence() && !last->fence()->is_done() && position > lane.finished)
            return false;
    } catch (const Error &) {
        failure = std::current_exception();
    }
    Command *command = std::exchange(lane.first, last->next);
    if (!lane.first)
        lane.last = nullptr;
    lane.taken = position;
    last->next = nullptr;
    lock.unlock();

    // Callbacks run here, and may come back into this queue.
    Ready none;
    while (command)
        std::exchange(command, command->next)->finish(none, failure);
    return true;
}

void DriverQueue::poll() {
    const Ref<Queue> alive(*this); // a callback may drop the caller's hold
    for (Lane &lane : lanes_)
        while (end_oldest_run(lane)) {
        }
}

void DriverQueue::flush() {
    for (const Lane &lane : lanes_)
        lane.stream->flush();
}

bool DriverQueue::is_empty() {
    for (Lane &lane : lanes_) {
        try {
            const std::lock_guard lock(mutex_);
            if (lane.last)
                fence_after_last(lane);
        } catch (const Error &) {
            finish_lane(lane); // after a fault no fence can be had, and this returns at once
        }
    }
    return Queue::is_empty();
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

void DriverQueue::finish_lane(Lane &lane) {
    std::unique_lock lock(mutex_);
    const uint64_t submitted = lane.submitted;
    lane.is_open = false;
    lock.unlock();
    std::exception_ptr failure;
    try {
        lane.stream->finish();
    } catch (const Error &) {
        failure = std::current_exception();
        record_failure(failure);
    }
    lock.lock();
    lane.finished = std::max(lane.finished, submitted);
    lane.failure = failure;
    if (lane.submitted == submitted)
        lane.unfenced_calls = 0;
}

void DriverQueue::drain(uint64_t last) {
    while (const auto held = newest_short_of(&Event::is_cleared, last))
        held->sleep_until_cleared();
    for (Lane &lane : lanes_)
        finish_lane(lane);
    retire();
    // Another thread may be running their callbacks.
    while (const auto ending = newest_short_of(&Event::is_settled, last))
        ending->sleep_until_settled();
}

pi_native_handle DriverQueue::native() {
    const std::lock_guard lock(mutex_);
    if (lanes_in_use_ > 1) {
        waits_.clear();
        wait_for_other_lanes(lanes_.front());
        lanes_.front().stream->submit(Marker{}, {}, waits_, false);
        lanes_in_use_ = 1;
    }
    return lanes_.front().stream->native();
}

} // namespace pinion::core
