#include "core/tracing.h"

#include "core/call.h"
#include "core/scheduling/graph.h"
#include "core/scheduling/queue.h"
#include "formats/trace_file.h"
#include "support/clock.h"
#include "support/immortal.h"
#include "support/log.h"
#include "support/settings.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <unordered_map>

namespace pinion::core::tracing {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t buffer_size = 256 << 10;

struct Origin {
    const char *noun;
    const char *call;
};

struct State {
    std::atomic<bool> logs_calls = false;
    std::atomic<bool> logs_leaks = false;
    std::atomic<bool> has_file = false;

    std::mutex mutex;
    std::string path;
    std::optional<TraceFile> file;
    std::string buffer;
    bool is_exiting = false; // after which each event is written at once
    std::unordered_map<const void *, Origin> handles;

    void flush() {
        if (file && !buffer.empty())
            file->append(std::exchange(buffer, {}));
    }
};

State &state() {
    return immortal<State>();
}

thread_local const char *current_call = "";

double microseconds(uint64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e3;
}

void write(Json event) {
    event["pid"] = getpid();
    const std::string text = event.dump(-1, ' ', false, Json::error_handler_t::replace);
    const std::lock_guard lock(state().mutex);
    state().buffer.append(",\n").append(text);
    if (state().is_exiting || state().buffer.size() >= buffer_size)
        state().flush();
}

// Source is not shown: it is long, and need not have a terminator.
Json describe(const Argument &argument, const std::string &name) {
    if (argument.form == Argument::Form::number)
        return argument.bits;
    if (argument.form == Argument::Form::signed_number)
        return static_cast<int64_t>(argument.bits);
    if (argument.bits == 0)
        return nullptr;
    if (argument.form == Argument::Form::text && name != "source")
        return reinterpret_cast<const char *>(argument.bits);
    return format("{:#x}", argument.bits);
}

void log_call(const char *name, const Json &arguments, pi_int32 result, uint64_t duration) {
    std::vector<std::string> parts;
    for (const auto &[parameter, value] : arguments.items())
        parts.push_back(format("{}={}", parameter,
                               value.is_string() ? value.get<std::string>() : value.dump()));
    log("calls", "{}({}) = {} in {:.1f} us", name, join(parts, ", "), result,
        microseconds(duration));
}

std::string label_of(const Operation &operation) {
    constexpr const char *labels[] = {"marker", "",     "copy",           "fill",  "map",
                                      "unmap",  "hint", "native command", "replay"};
    static_assert(std::size(labels) == std::variant_size_v<Operation>);
    const auto *launch = std::get_if<Launch>(&operation);
    return launch ? launch->kernel->name() : labels[operation.index()];
}

Json details_of(const Operation &operation) {
    if (const auto *launch = std::get_if<Launch>(&operation))
        return {{"global", launch->grid.global}, {"local", launch->grid.local}};
    if (const auto *copy = std::get_if<Copy>(&operation))
        return {{"bytes", volume(copy->extent)}};
    if (const auto *fill = std::get_if<Fill>(&operation))
        return {{"bytes", volume(fill->extent)}};
    if (const auto *replay = std::get_if<Replay>(&operation)) {
        std::map<std::string, size_t> counts;
        for (const std::shared_ptr<const Node> &node : replay->graph->nodes())
            ++counts[label_of(node->operation)];
        return {{"commands", counts}};
    }
    return Json::object();
}

void report_leaks() {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const void *>> by_origin;
    for (const auto &[handle, origin] : state().handles)
        by_origin[{origin.noun, origin.call}].push_back(handle);
    for (const auto &[origin, handles] : by_origin)
        log("leaks", "leaked: {} x {} from {}, such as {}", handles.size(), origin.first,
            origin.second, handles.front());
}

// This runs after the application's exit handlers and static destructors.
[[gnu::destructor]] void at_exit() {
    if (!is_on())
        return;
    const std::lock_guard lock(state().mutex);
    state().is_exiting = true;
    quietly(report_leaks);
    quietly([] { state().flush(); });
}

} // namespace

void configure() {
    const std::string path = setting("PINION_TRACE").value_or("");
    const std::lock_guard lock(state().mutex);
    if (path != state().path) {
        quietly([] { state().flush(); });
        state().path.clear();
        state().has_file = false;
        state().file.reset();
        try {
            if (!path.empty())
                state().file.emplace(path);
        } catch (const Error &error) {
            fail(PI_ERROR_INVALID_VALUE, "PINION_TRACE: {}", error.what());
        }
        state().path = path;
        state().has_file = !path.empty();
    }
    state().logs_calls = is_logged("calls");
    state().logs_leaks = is_logged("leaks");
    if (!state().logs_leaks)
        state().handles.clear();
    is_wanted = state().has_file || state().logs_calls || state().logs_leaks;
}

void flush() noexcept {
    const std::lock_guard lock(state().mutex);
    quietly([] { state().flush(); });
}

CallRecord::CallRecord(const Call &call, std::span<const Argument> arguments) noexcept
    : call_(call), arguments_(arguments), outer_call_(std::exchange(current_call, call.name)),
      start_(host_time()) {}

void CallRecord::end(pi_int32 result) const noexcept {
    const uint64_t duration = host_time() - start_;
    current_call = outer_call_;
    if (!state().has_file && !state().logs_calls)
        return;
    quietly([&] {
        Json arguments = Json::object();
        for (size_t i = 0; i < arguments_.size(); ++i) {
            const std::string name = Name{call_, i}.text();
            arguments[name] = describe(arguments_[i], name);
        }
        if (state().logs_calls)
            log_call(call_.name, arguments, result, duration);
        if (result != PI_SUCCESS)
            arguments["error"] = last_error().message;
        if (state().has_file)
            write({{"ph", "X"},
                   {"cat", "call"},
                   {"name", call_.name},
                   {"tid", gettid()},
                   {"ts", microseconds(start_)},
                   {"dur", microseconds(duration)},
                   {"args", std::move(arguments)}});
    });
}

bool wants_commands() noexcept {
    return is_on() && state().has_file;
}

// Commands may overlap, and so each is a pair of asynchronous events.
void record_command(Command &command) noexcept {
    if (!wants_commands() || std::holds_alternative<Marker>(command.operation()))
        return;
    quietly([&] {
        const bool has_run = command.status() == PI_EVENT_COMPLETE;
        const uint64_t start = command.time(has_run ? PI_PROFILING_INFO_COMMAND_START
                                                    : PI_PROFILING_INFO_COMMAND_QUEUED);
        const uint64_t end = has_run ? command.time(PI_PROFILING_INFO_COMMAND_END) : start;
        const void *queue = command.queue().id();
        Json event{{"ph", "b"},
                   {"cat", "device"},
                   {"name", label_of(command.operation())},
                   {"id", format("{}-{}-{}", getpid(), queue, command.sequence())},
                   {"ts", microseconds(start)}};
        Json last = event;
        last.update({{"ph", "e"}, {"ts", microseconds(end)}});
        Json &details = event["args"] = details_of(command.operation());
        details["queue"] = format("{}", queue);
        details["device"] = command.queue().device().properties().name;
        if (!has_run)
            details["error"] = command.failure();
        write(std::move(event));
        write(std::move(last));
    });
}

void note_handle(const void *handle, const char *noun) noexcept {
    if (!state().logs_leaks)
        return;
    const std::lock_guard lock(state().mutex);
    quietly([&] { state().handles.insert_or_assign(handle, Origin{noun, current_call}); });
}

void forget_handle(const void *handle) noexcept {
    const std::lock_guard lock(state().mutex);
    state().handles.erase(handle);
}

} // namespace pinion::core::tracing
