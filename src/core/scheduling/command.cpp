#include "core/scheduling/command.h"

#include "core/scheduling/queue.h"

namespace pinion::core {

void ReadyList::unblock(Command &command) noexcept {
    if (command.blockers_.fetch_sub(1, std::memory_order_acq_rel) != 1)
        return;
    command.next = nullptr;
    (first_ ? last_->next : first_) = &command;
    last_ = &command;
}

void ReadyList::start_all() noexcept {
    while (first_) {
        Command &command = *std::exchange(first_, first_->next);
        command.was_deferred_ = true;
        try {
            command.start(*this);
        } catch (...) {
            command.finish(*this, std::current_exception());
        }
    }
}

Command::Command(Context &context) : Event(context, PI_EVENT_QUEUED) {}

Command::~Command() = default;

bool Command::is_barrier() const {
    const auto *marker = std::get_if<Marker>(&operation_);
    return marker && marker->is_barrier;
}

void Command::set_operation(Operation &&operation) noexcept {
    if (auto *last = std::get_if<Launch>(&operation_))
        spare_arguments_ = std::move(last->arguments);
    operation_ = std::move(operation);
}

void Command::set_operation(const LaunchRequest &request) {
    if (!std::holds_alternative<Launch>(operation_))
        operation_ = Launch{.arguments = std::move(spare_arguments_)};
    request.copy_to(std::get<Launch>(operation_));
}

void Command::attach(Queue &queue, const Placement &placement) noexcept {
    queue_ = queue;
    placement_ = placement;
    is_observed_ = placement.is_observed;
    blockers_.store(1, std::memory_order_relaxed);
}

void Command::depend_on(Event &event) noexcept {
    if (event.is_cleared())
        return;
    blockers_.fetch_add(1, std::memory_order_relaxed);
    if (!event.add_dependent(edges_.emplace_back(Dependent{this})))
        blockers_.fetch_sub(1, std::memory_order_relaxed);
}

void Command::start(ReadyList &ready) {
    for (const Ref<Event> &event : waits_) {
        if (event->status() >= 0)
            continue;
        // A failed command passes on its own cause, so that the text stays short along a chain.
        const bool inherited =
            event->status() == PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        const Error cause(PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                          (inherited ? "" : "an event that it waited for failed: ") +
                              event->failure());
        end(ready, std::make_exception_ptr(cause));
        return;
    }
    advance(PI_EVENT_SUBMITTED);
    queue_->start(*this, ready);
}

void Command::mark_running() noexcept {
    if (queue_->is_profiling())
        started_at_ = queue_->device().time();
    advance(PI_EVENT_RUNNING);
}

void Command::mark_submitted(FencePtr fence, ReadyList &ready) noexcept {
    fence_ = std::move(fence);
    clear(ready);
}

void Command::finish(ReadyList &ready, const std::exception_ptr &cause) noexcept {
    if (cause)
        queue_->record_failure(cause);
    else if (started_at_ != 0)
        ended_at_ = queue_->device().time();
    end(ready, cause);
}

void Command::hold_for(Kernel &kernel) {
    held_.emplace_back(kernel);
    const Arguments &arguments = kernel.arguments();
    for (size_t i = 0; i < arguments.size(); ++i)
        if (Object *object = arguments[i].object)
            held_.emplace_back(*object);
}

uint64_t Command::time(pi_profiling_info query) {
    if (query == PI_PROFILING_INFO_COMMAND_QUEUED || query == PI_PROFILING_INFO_COMMAND_SUBMIT)
        return placement_.queued_at;
    poll();
    if (status() != PI_EVENT_COMPLETE)
        fail(PI_ERROR_PROFILING_INFO_NOT_AVAILABLE,
             "the command has not completed: its status is {}", status());
    if (fence_)
        return std::max(fence_->time(query), placement_.queued_at);
    return query == PI_PROFILING_INFO_COMMAND_START ? started_at_ : ended_at_;
}

void Command::poll() {
    if (status() > PI_EVENT_COMPLETE && needs_polling()) {
        queue_->flush();
        queue_->retire();
    }
}

void Command::wait() {
    if (!is_settled())
        queue_->wait_for(*this);
    queue_->retire();
}

bool Command::needs_polling() const {
    return queue_->has_driver();
}

void Command::release_resources() noexcept {
    if (auto *launch = std::get_if<Launch>(&operation_)) {
        launch->arguments.clear();
        launch->kernel = {};
    } else {
        operation_ = Marker{};
    }
    held_.clear();
    waits_.clear();
    edges_.clear();
}

void Command::recycle() noexcept {
    reset();
    queue_ = {};
    was_deferred_ = false;
    started_at_ = 0;
}

} // namespace pinion::core
