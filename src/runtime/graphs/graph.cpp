#include "runtime/graphs/graph.h"

#include "support/immortal.h"

#include <unistd.h>

namespace pinion::runtime {
namespace {

// The graphs that are recording. Any thread may end one, so the list is not the thread's own.
struct Recordings {
    struct Entry {
        pid_t thread;
        const Session *session;
        const Graph *address;
        std::weak_ptr<Graph> graph;
    };

    std::mutex mutex;
    std::vector<Entry> entries;
};

Held<pi_ext_command_buffer> create_command_buffer(Session &session) {
    const pi_ext_command_buffer_desc desc{PI_EXT_STRUCTURE_TYPE_COMMAND_BUFFER_DESC};
    pi_ext_command_buffer handle = nullptr;
    session.with_health_check([&] {
        PINION_CALL(session.pi(), piextCommandBufferCreate, session.context(),
                    session.view().info.handle, &desc, &handle);
    });
    return {handle, session.pi().piextCommandBufferRelease};
}

} // namespace

Graph::Graph(Session::Ptr session)
    : session_(std::move(session)), handle_(create_command_buffer(*session_)) {}

Graph::Ptr Graph::begin(const Session::Ptr &session) {
    if (recording_on(*session))
        fail(PI_ERROR_INVALID_OPERATION, "this thread is already recording on {}",
             session->view().id);
    Ptr graph = std::make_shared<Graph>(session);
    auto &recordings = immortal<Recordings>();
    const std::lock_guard lock(recordings.mutex);
    recordings.entries.push_back({gettid(), session.get(), graph.get(), graph});
    ++recording_count_;
    return graph;
}

Graph::Ptr Graph::find(const Session &session) {
    const pid_t thread = gettid();
    auto &recordings = immortal<Recordings>();
    const std::lock_guard lock(recordings.mutex);
    for (const Recordings::Entry &entry : recordings.entries)
        if (entry.thread == thread && entry.session == &session)
            return entry.graph.lock();
    return nullptr;
}

void Graph::stop_recording() noexcept {
    auto &recordings = immortal<Recordings>();
    const std::lock_guard lock(recordings.mutex);
    recording_count_ -=
        std::erase_if(recordings.entries, [&](const auto &entry) { return entry.address == this; });
}

size_t Graph::size() const {
    const std::lock_guard lock(mutex_);
    return commands_.size();
}

// `record` takes the three arguments that end each of the plugin's recording calls.
template <class Record>
void Graph::add(Uses uses, Record record) {
    session_->with_health_check([&] {
        const std::lock_guard lock(mutex_);
        Command &command = commands_.emplace_back();
        const Command *before = commands_.size() > 1 ? &command - 1 : nullptr;
        try {
            record(before ? 1U : 0U, before ? &before->sync_point : nullptr, &command.sync_point);
        } catch (...) {
            commands_.pop_back();
            throw;
        }
        command.uses = std::move(uses);
    });
}

void Graph::add_launch(const Kernel &kernel, const pinion_launch &launch, Uses uses) {
    add(std::move(uses), [&](auto... order) {
        kernel.with_arguments(launch, [&](auto... range) {
            PINION_CALL(session_->pi(), piextCommandBufferNDRangeKernel, handle_.get(),
                        kernel.handle(), range..., order...);
        });
    });
}

void Graph::add_copy(const Memory::Ptr &target, size_t target_offset, const Memory::Ptr &source,
                     size_t source_offset, size_t size) {
    session_->require_same(source->session(), "source");
    add({target, source}, [&](auto... order) {
        PINION_CALL(session_->pi(), piextCommandBufferMemBufferCopy, handle_.get(),
                    source->handle(), target->handle(), source_offset, target_offset, size,
                    order...);
    });
}

void Graph::add_fill(const Memory::Ptr &memory, const void *pattern, size_t pattern_size,
                     size_t offset, size_t size) {
    add({memory}, [&](auto... order) {
        PINION_CALL(session_->pi(), piextCommandBufferMemBufferFill, handle_.get(),
                    memory->handle(), pattern, pattern_size, offset, size, order...);
    });
}

void Graph::add_transfer(const Memory::Ptr &memory, bool is_read, void *host,
                         const pinion_part &part) {
    if (!part.is_async || memory->shape().is_image())
        fail(PI_ERROR_INVALID_OPERATION,
             "this thread is recording, and only an asynchronous transfer of a buffer can be "
             "recorded");
    const pinion_part checked = memory->checked(part);
    const size_t offset = checked.origin[0];
    const size_t size = checked.extent[0];
    if (size == 0)
        return;
    add({memory}, [&](auto... order) {
        if (is_read)
            PINION_CALL(session_->pi(), piextCommandBufferMemBufferRead, handle_.get(),
                        memory->handle(), offset, size, host, order...);
        else
            PINION_CALL(session_->pi(), piextCommandBufferMemBufferWrite, handle_.get(),
                        memory->handle(), offset, size, host, order...);
    });
}

void Graph::end() {
    stop_recording();
    session_->with_health_check(
        [&] { PINION_CALL(session_->pi(), piextCommandBufferFinalize, handle_.get()); });
}

// What the old launch used may go to the pool at once, which orders its reuse after the replays.
void Graph::update(size_t index, const Kernel &kernel, const pinion_launch &launch, Uses uses) {
    if (!session_->pi().pinionCommandBufferUpdateLaunch)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "the plugin of {} cannot update a graph",
             session_->view().id);
    session_->with_health_check([&] {
        const std::lock_guard lock(mutex_);
        if (index >= commands_.size())
            fail(PI_ERROR_INVALID_VALUE, "index is {}, but the graph has {} commands", index,
                 commands_.size());
        Command &command = commands_[index];
        kernel.with_arguments(launch, [&](auto... range) {
            PINION_CALL(session_->pi(), pinionCommandBufferUpdateLaunch, handle_.get(),
                        command.sync_point, kernel.handle(), range...);
        });
        command.uses.swap(uses);
    });
}

void Graph::replay(const Order &order) {
    if (recording_on(*session_))
        fail(PI_ERROR_INVALID_OPERATION,
             "this thread is recording on {}, and a replay cannot be recorded",
             session_->view().id);
    session_->pause_before_launch();
    session_->submit("replay", order, [&](auto... place) {
        const std::lock_guard lock(mutex_); // so that no update gives away the memory meanwhile
        PINION_CALL(session_->pi(), piextEnqueueCommandBuffer, handle_.get(), place...);
    });
}

} // namespace pinion::runtime
