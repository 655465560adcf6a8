#include "runtime/sessions/session.h"

#include <thread>

namespace pinion::runtime {
namespace {

constexpr size_t program_limit = 1024;
// A timed wait first polls for this long, since waking the Waiter's thread takes longer than a
// small kernel does.
constexpr std::chrono::microseconds spin_time(200);
constexpr std::chrono::microseconds poll_interval(100);

std::shared_ptr<const PluginContext> create_context(const BackendView &view,
                                                    const std::string &checks) {
    pi_context context = nullptr;
    PINION_CALL(view.pi, piContextCreate, nullptr, 1, &view.info.handle, nullptr, nullptr,
                &context);
    const Held<pi_context> held(context, view.pi.piContextRelease);
    const pinion_extension_table *ext = view.info.plugin->ext;
    if (!checks.empty() && !PINION_HAS_EXTENSION(ext, pinionContextAddChecks))
        fail(PI_ERROR_INVALID_VALUE, "only the emulator can check kernels, and not {}", view.id);
    if (!checks.empty())
        view.pi.check(ext->pinionContextAddChecks(context, checks.c_str()), "asking for checks");
    return std::make_shared<const PluginContext>(view.pi, ext, context);
}

// OpenCL has no error code for a lost device, so drivers report it as any of these.
bool may_be_device_loss(pi_result code) {
    constexpr pi_result suspects[] = {
        PI_ERROR_DEVICE_NOT_FOUND,          PI_ERROR_DEVICE_NOT_AVAILABLE,
        PI_ERROR_OUT_OF_RESOURCES,          PI_ERROR_INVALID_QUEUE,
        PI_ERROR_COMMAND_EXECUTION_FAILURE, PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    if (code == PINION_KERNEL_FAULT || code == PINION_CANCELLED)
        return false;
    return code <= PI_ERROR_UNKNOWN || std::ranges::count(suspects, code) != 0;
}

Held<pi_event> enqueue_marker(const PluginTable &pi, pi_queue queue) {
    pi_event marker = nullptr;
    PINION_CALL(pi, piEnqueueEventsWait, queue, 0, nullptr, &marker);
    return {marker, pi.piEventRelease};
}

} // namespace

Session::Session(std::shared_ptr<const Inventory> inventory, const BackendView &view, bool profiles,
                 const std::string &checks, OnFailure on_failure)
    : inventory_(std::move(inventory)), view_(view),
      queue_flags_(profiles ? PI_QUEUE_FLAG_PROFILING_ENABLE : 0), is_checked_(!checks.empty()),
      on_failure_(std::move(on_failure)), pi_(create_context(view, checks)),
      queue_(create_queue(0)), events_(view.pi, settings().event_limit, profiles),
      pool_(view, context(), [this] { drain_all(); }), staging_(*pi_, queue()), builder_(pi_),
      programs_(program_limit), waiter_(std::make_unique<Waiter>(view.pi)) {}

Session::~Session() {
    if (has_failed_) {
        quietly([&] { Waiter::abandon(std::move(waiter_)); });
        return;
    }
    pi().piQueueFinish(queue());
    for (const auto &[index, side] : side_queues_)
        pi().piQueueFinish(side.get());
    for (const auto &extra : extra_queues_)
        pi().piQueueFinish(extra->handle.get());
}

Held<pi_queue> Session::create_queue(pi_queue_properties flags) const {
    pi_queue queue = nullptr;
    PINION_CALL(pi(), piQueueCreate, context(), view_.info.handle, queue_flags_ | flags, &queue);
    return {queue, pi().piQueueRelease};
}

pi_queue Session::side_queue(size_t index, pi_queue_properties flags) {
    return with_health_check([&] {
        const std::lock_guard lock(mutex_);
        if (!side_queues_.contains(index))
            side_queues_.emplace(index, create_queue(flags));
        return side_queues_.at(index).get();
    });
}

// The wait at its start also makes it safe to use there the blocks that were pooled before.
std::shared_ptr<ExtraQueue> Session::add_queue(bool wants_profile) {
    return with_health_check([&] {
        extra_queues(); // so that released ones do not pile up
        std::shared_ptr<ExtraQueue> extra(
            new ExtraQueue{create_queue(wants_profile ? PI_QUEUE_FLAG_PROFILING_ENABLE : 0),
                           wants_profile || profiles()});
        {
            const std::lock_guard lock(mutex_);
            extra_queues_.push_back(extra);
        }
        try {
            const Held<pi_event> earlier = enqueue_marker(pi(), queue());
            pi_event event = earlier.get();
            PINION_CALL(pi(), piEnqueueEventsWait, extra->handle.get(), 1, &event, nullptr);
        } catch (...) {
            extra->is_released = true;
            throw;
        }
        return extra;
    });
}

// Forgets those that have been released and have no work left.
Session::ExtraQueues Session::extra_queues() {
    std::unique_lock lock(mutex_);
    ExtraQueues all = extra_queues_;
    lock.unlock();
    std::erase_if(all, [&](const std::shared_ptr<ExtraQueue> &extra) {
        if (!extra->is_released || !is_empty(extra->handle.get()))
            return false;
        const std::lock_guard erasing(mutex_);
        std::erase(extra_queues_, extra);
        return true;
    });
    return all;
}

std::vector<Held<pi_event>> Session::markers_on_busy_queues() {
    const ExtraQueues extras = extra_queues();
    std::vector<Held<pi_event>> markers;
    const auto follow = [&](pi_queue one) {
        if (!is_empty(one))
            markers.push_back(enqueue_marker(pi(), one));
    };
    for (const auto &extra : extras)
        follow(extra->handle.get());
    if (!extras.empty())
        follow(queue());
    return markers;
}

// With one queue, a block's next user comes after its last. With more, it must wait for them all.
void Session::recycle(Block block) noexcept {
    if (is_checked_)
        return; // a block from the pool would count as initialised
    quietly([&] {
        block.last_uses = markers_on_busy_queues();
        pool_.put(std::move(block));
    });
}

std::vector<pi_queue> Session::queues(const ExtraQueues &extras) {
    std::vector<pi_queue> all{queue()};
    for (const auto &extra : extras)
        all.push_back(extra->handle.get());
    const std::lock_guard lock(mutex_);
    for (const auto &[index, side] : side_queues_)
        all.push_back(side.get());
    return all;
}

std::shared_ptr<BuiltProgram> Session::build(const Code &code) {
    return with_health_check([&] {
        return programs_.get(
            code.key, [&] { return std::make_shared<BuiltProgram>(builder_, view_.info, code); },
            std::mem_fn(&BuiltProgram::is_current));
    });
}

bool Session::is_empty(pi_queue one) const {
    return pi().value<pi_bool>(pi().piQueueGetInfo, one, PI_EXT_ONEAPI_QUEUE_INFO_EMPTY) != 0;
}

// False if the deadline passes first. Polling takes a core away from a CPU driver, so the wait
// starts with it only if the previous wait was short enough to end that way.
bool Session::wait_until_empty(Waiter::Clock::time_point deadline, std::vector<pi_queue> busy) {
    const auto is_any_busy = [&] {
        std::erase_if(busy, [&](pi_queue one) { return is_empty(one); });
        return !busy.empty();
    };
    const auto start = Waiter::Clock::now();
    const auto last_spin = was_wait_short_ ? std::min(deadline, start + spin_time) : start;
    for (; is_any_busy(); std::this_thread::yield()) {
        if (Waiter::Clock::now() < last_spin)
            continue;
        if (deadline <= start && !waiter_->is_idle())
            return false; // repeated waits of 0 ms must not pile up markers
        Waiter::Events markers;
        for (pi_queue one : busy)
            markers.push_back(enqueue_marker(pi(), one));
        const bool has_ended = waiter_->wait_until(deadline, std::move(markers));
        was_wait_short_ = has_ended && Waiter::Clock::now() < start + spin_time;
        return has_ended;
    }
    return true;
}

// The Waiter serves in turn, so while it is behind with an earlier wait this one polls instead.
bool Session::wait_until_ended(Waiter::Clock::time_point deadline, pi_event event) {
    const auto last_spin = Waiter::Clock::now() + spin_time;
    while (!pi().has_ended(event)) {
        const auto now = Waiter::Clock::now();
        if (now >= deadline)
            return false;
        if (now < last_spin) {
            std::this_thread::yield();
        } else if (!waiter_->is_idle()) {
            std::this_thread::sleep_for(poll_interval);
        } else {
            Waiter::Events events;
            events.reserve(1);
            PINION_CALL(pi(), piEventRetain, event);
            events.emplace_back(event, pi().piEventRelease);
            return waiter_->wait_until(deadline, std::move(events));
        }
    }
    return true;
}

// Keeps a failure for the next `wait` to throw. That of an event is preferred to the queue's, since
// it names the command.
void Session::finish(pi_queue one) {
    const uint64_t batch = one == queue() ? events_.end_batch() : 0;
    std::optional<Error> failure;
    if (const pi_result result = pi().piQueueFinish(one); result != PI_SUCCESS)
        failure.emplace(result, pi().describe(result, "piQueueFinish"));
    events_.collect();
    events_.note_finish(batch, failure);
}

void Session::drain() {
    finish(queue());
}

void Session::drain_all() {
    drain();
    for (const auto &extra : extra_queues())
        finish(extra->handle.get());
}

// Whether a failed enqueue is worth retrying, now that pooled memory has been freed. Some drivers
// allocate a buffer only at its first use, so an enqueue can run out of memory. Draining also makes
// the plugin release what the refused command held.
bool Session::reclaim_memory_after(const Error &error) {
    if (!is_out_of_memory(error))
        return false;
    const bool had_blocks = pool_.trim();
    drain_all();
    return had_blocks;
}

void Session::cancel() {
    const pinion_extension_table *ext = view_.info.plugin->ext;
    if (!PINION_HAS_EXTENSION(ext, pinionQueueCancel))
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "only the emulator can cancel a launch, and not {}",
             view_.id);
    const ExtraQueues extras = extra_queues();
    for (pi_queue one : queues(extras))
        pi().check(ext->pinionQueueCancel(one), "cancelling");
}

void Session::wait(uint32_t milliseconds) {
    const bool is_timed = milliseconds != PINION_FOREVER;
    const auto deadline = Waiter::Clock::now() + std::chrono::milliseconds(milliseconds);
    const bool is_done = with_health_check([&] {
        const ExtraQueues extras = extra_queues();
        const std::vector<pi_queue> all = queues(extras);
        if (is_timed && !wait_until_empty(deadline, all))
            return false;
        // A timed wait must not block on what another thread has enqueued meanwhile.
        for (pi_queue queue : all)
            if (!is_timed || is_empty(queue))
                finish(queue);
        const std::optional<Error> loss = events_.take_loss();
        report_failure();
        if (loss)
            throw Error(*loss);
        return true;
    });
    if (!is_done)
        fail(PINION_TIMED_OUT, "{} is still at work after {} ms", view_.id, milliseconds);
}

void Session::wait_for(pi_event event, uint32_t milliseconds) {
    const auto deadline = Waiter::Clock::now() + std::chrono::milliseconds(milliseconds);
    const bool is_done = with_health_check([&] {
        if (milliseconds != PINION_FOREVER && !wait_until_ended(deadline, event))
            return false;
        std::optional<Error> failure;
        if (const pi_result result = pi().piEventsWait(1, &event); result != PI_SUCCESS)
            failure.emplace(result, pi().describe(result, "piEventsWait"));
        check_earlier_commands(); // whose message names the command
        if (failure)
            throw Error(*failure);
        return true;
    });
    if (!is_done)
        fail(PINION_TIMED_OUT, "the command on {} has not ended after {} ms", view_.id,
             milliseconds);
}

void Session::mark(const Order &order) {
    with_health_check([&] {
        PINION_CALL(pi(), piEnqueueEventsWait, queue_for(order), order.wait_count(),
                    order.wait_list(), order.event);
    });
}

void Session::check_earlier_commands() {
    with_health_check([&] {
        if (is_empty(queue()))
            drain();
        report_failure();
    });
}

void Session::report_failure() {
    events_.collect();
    if (const std::optional<Error> failure = events_.take_failure())
        throw Error(*failure);
}

void Session::pause_before_launch() {
    if (settings().micro_nap == 0)
        return;
    drain();
    std::this_thread::sleep_for(std::chrono::microseconds(settings().micro_nap));
}

// The check has a queue of its own, since the session's may be stuck behind the command at fault.
void Session::check_health() const {
    const Held<pi_queue> fresh = create_queue(0);
    const uint32_t written = 0x600D;
    uint32_t read = 0;
    pi_mem buffer = nullptr;
    PINION_CALL(pi(), piMemBufferCreate, context(), PI_MEM_FLAGS_ACCESS_RW, sizeof read, nullptr,
                &buffer, nullptr);
    const Held<pi_mem> held(buffer, pi().piMemRelease);
    PINION_CALL(pi(), piEnqueueMemBufferWrite, fresh.get(), buffer, PI_TRUE, 0, sizeof written,
                &written, 0, nullptr, nullptr);
    PINION_CALL(pi(), piEnqueueMemBufferRead, fresh.get(), buffer, PI_TRUE, 0, sizeof read, &read,
                0, nullptr, nullptr);
    if (read != written)
        fail(PI_ERROR_DEVICE_NOT_AVAILABLE, "its memory gave back {:#x} for {:#x}", read, written);
}

void Session::set_aside_if_unhealthy(const Error &error) {
    if (has_failed_ || !may_be_device_loss(error.code()))
        return;
    try {
        check_health();
    } catch (const Error &symptom) {
        if (symptom.code() != PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE &&
            symptom.code() != PI_ERROR_OUT_OF_HOST_MEMORY)
            set_aside(error.what());
    }
}

void Session::set_aside(const std::string &reason) {
    {
        const std::lock_guard lock(mutex_);
        if (has_failed_)
            return;
        failure_ = reason;
        has_failed_ = true;
    }
    on_failure_(*this);
}

void Session::require_usable() const {
    if (has_failed_)
        fail(PI_ERROR_DEVICE_NOT_AVAILABLE, "{} has been set aside: {}", view_.id, failure_);
}

void Session::fail_wrong_device(const Session &other, std::string_view what) const {
    fail(PI_ERROR_INVALID_CONTEXT, "{} is on {}, not on {}{}", what, other.view_.id, view_.id,
         other.view_.id == view_.id ? " as it is open here" : "");
}

} // namespace pinion::runtime
