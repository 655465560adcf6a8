// Streams and events. Nothing runs until the host waits for it, or asks about it twice.
#include "core.h"

#include "support/clock.h"
#include "support/immortal.h"

#include <deque>
#include <utility>

namespace mock {
namespace {

struct Stream;

struct Record {
    std::weak_ptr<Stream> stream;
    bool is_done = false;
    bool was_queried = false;
    uint64_t time = 0;
};

struct Stream : Object {
    std::deque<Work> pending;
    bool was_launched_on = false;
};

struct Event : Object {
    bool is_timed = false;
    std::shared_ptr<Record> latest;
};

// A stream stays here after it is destroyed, for as long as it has work.
struct Streams {
    std::vector<std::shared_ptr<Stream>> all;
    std::array<std::shared_ptr<Stream>, MOCK_DEVICES> defaults;
    std::array<std::shared_ptr<Stream>, MOCK_DEVICES> per_thread; // one for all threads
};

std::shared_ptr<Stream> new_stream() {
    auto &all = pinion::immortal<Streams>().all;
    std::erase_if(all, [](const auto &s) { return s.use_count() == 1 && s->pending.empty(); });
    return all.emplace_back(std::make_shared<Stream>());
}

// A default stream is ordered with no other, which is less than drivers promise.
std::shared_ptr<Stream> stream_of(Handle handle) {
    auto &streams = pinion::immortal<Streams>();
    const bool is_per_thread = reinterpret_cast<uintptr_t>(handle) == 2; // for both vendors
    const bool is_default = !handle || is_per_thread;
    std::shared_ptr<Stream> &by_default =
        (is_per_thread ? streams.per_thread : streams.defaults).at(current_ordinal());
    if (is_default && !by_default)
        by_default = new_stream();
    auto stream = is_default ? by_default : object<Stream>(handle);
    if (stream->ordinal != current_ordinal())
        break_rule("a stream was used while another device was current", invalid_context);
    return stream;
}

// After a fault the rest is dropped.
void step(Stream &stream) {
    const Work operation = std::move(stream.pending.front());
    stream.pending.pop_front();
    --gpu_mock.pending_operations;
    try {
        if (device(stream.ordinal).fault == 0)
            operation.run();
    } catch (const Result fault) {
        device(stream.ordinal).fault = fault;
    }
}

void run_until(const Record &record) {
    const std::shared_ptr<Stream> stream = record.stream.lock();
    while (stream && !record.is_done && !stream->pending.empty())
        step(*stream);
}

void report_fault(int ordinal) {
    require(device(ordinal).fault == 0, static_cast<Result>(device(ordinal).fault));
}

} // namespace

void enqueue(Handle stream, std::vector<Handle> uses, std::function<void()> run) {
    stream_of(stream)->pending.push_back({std::move(uses), std::move(run)});
    ++gpu_mock.pending_operations;
}

void enqueue(Handle stream, const Work &work) {
    const bool is_fatal = work.is_launch && gpu_mock.lose_in == 1;
    gpu_mock.lose_in -= work.is_launch && gpu_mock.lose_in > 0;
    enqueue(stream, work.uses, is_fatal ? [] { throw launch_failure; } : work.run);
}

std::function<void()> mark_stream(Handle stream) {
    const auto record = std::make_shared<Record>(Record{stream_of(stream)});
    enqueue(stream, {}, [record] { record->is_done = true; });
    return [record] { run_until(*record); };
}

Handle create_stream(unsigned flags) {
    require(flags <= 1, invalid_value);
    return add_object(new_stream());
}

void destroy_stream(Handle stream) {
    object<Stream>(stream);
    remove_object(stream);
}

void synchronize_stream(Handle handle) {
    const std::shared_ptr<Stream> stream = stream_of(handle);
    while (!stream->pending.empty())
        step(*stream);
    report_fault(stream->ordinal);
}

void note_launch_on(Handle stream) {
    gpu_mock.streams_launched_on += !std::exchange(stream_of(stream)->was_launched_on, true);
}

bool is_in_use(Handle handle) {
    for (const auto &stream : pinion::immortal<Streams>().all)
        for (const Work &operation : stream->pending)
            if (std::ranges::count(operation.uses, handle) != 0)
                return true;
    return false;
}

// Newest first, so that a client who relies on the order of separate streams is found out.
void drain_device(int ordinal) {
    const auto &all = pinion::immortal<Streams>().all;
    for (auto at = all.rbegin(); at != all.rend(); ++at)
        while ((*at)->ordinal == ordinal && !(*at)->pending.empty())
            step(**at);
}

void drop_streams(int ordinal) {
    for (const auto &stream : pinion::immortal<Streams>().all) {
        if (stream->ordinal == ordinal) {
            gpu_mock.pending_operations -= static_cast<int>(stream->pending.size());
            stream->pending.clear();
        }
    }
}

Handle create_event(bool is_timed) {
    const auto event = std::make_shared<Event>();
    event->is_timed = is_timed;
    ++gpu_mock.events_created;
    return add_object(event);
}

void destroy_event(Handle event) {
    object<Event>(event);
    remove_object(event);
}

void record_event(Handle handle, Handle stream) {
    const auto event = object<Event>(handle);
    require(event->ordinal == stream_of(stream)->ordinal, invalid_handle);
    event->latest = std::make_shared<Record>(Record{stream_of(stream)});
    ++gpu_mock.events_recorded;
    enqueue(stream, {}, [record = event->latest] {
        record->is_done = true;
        record->time = pinion::host_time();
    });
}

// It binds to the latest record at this moment. With none, it does nothing.
void wait_for_event(Handle stream, Handle event, unsigned flags) {
    require(flags == 0, invalid_value);
    if (const std::shared_ptr<Record> record = object<Event>(event)->latest)
        enqueue(stream, {}, [record] { run_until(*record); });
}

void query_event(Handle handle) {
    const std::shared_ptr<Record> record = object<Event>(handle)->latest;
    require(!record || record->is_done || std::exchange(record->was_queried, true), not_ready);
    synchronize_event(handle);
}

void synchronize_event(Handle handle) {
    const auto event = object<Event>(handle);
    if (event->latest)
        run_until(*event->latest);
    report_fault(event->ordinal);
}

float elapsed_time(Handle start, Handle end) {
    const std::array both{object<Event>(start), object<Event>(end)};
    for (const auto &event : both)
        require(event->is_timed && event->latest && event->ordinal == both[0]->ordinal,
                invalid_handle);
    require(both[0]->latest->is_done && both[1]->latest->is_done, not_ready);
    const auto nanoseconds = static_cast<int64_t>(both[1]->latest->time - both[0]->latest->time);
    return static_cast<float>(static_cast<double>(nanoseconds) / 1e6);
}

} // namespace mock
