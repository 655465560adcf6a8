// Calls, contexts and the table of objects.
#include "core.h"

#include "support/immortal.h"

#include <unistd.h>

#include <cstring>
#include <list>
#include <mutex>

namespace mock {
namespace {

struct State {
    std::mutex mutex;
    bool is_initialized = false;
    std::array<Device, MOCK_DEVICES> devices;
    std::map<Handle, std::shared_ptr<Object>> objects;
    std::list<std::vector<int>> stacks; // of contexts, one for each thread
    uintptr_t last_handle = 0x10000;
};

State &state() {
    return pinion::immortal<State>();
}

// What a faulted context held is nobody's leak: the calls to destroy it fail.
void wipe(int ordinal) {
    drop_streams(ordinal);
    std::vector<Handle> remaining;
    for (const auto &[handle, object] : objects()) {
        if (object->ordinal != ordinal)
            continue;
        remaining.push_back(handle);
        gpu_mock.leaked_objects += object->is_owned && device(ordinal).fault == 0;
    }
    std::ranges::for_each(remaining, remove_object);
    device(ordinal) = {.retains = device(ordinal).retains};
    for (Device &other : state().devices)
        other.reaches.at(ordinal) = false;
}

void reset() {
    const std::lock_guard lock(state().mutex);
    for (int ordinal = 0; ordinal < MOCK_DEVICES; ++ordinal) {
        device(ordinal).fault = illegal_address;
        wipe(ordinal);
        device(ordinal).retains = 0;
    }
    gpu_mock.active_contexts = 0;
}

void recover() {
    const std::lock_guard lock(state().mutex);
    for (int ordinal = 0; ordinal < MOCK_DEVICES; ++ordinal)
        if (device(ordinal).fault != 0)
            wipe(ordinal);
}

void give_verdict(int /*status*/, void * /*unused*/) {
    recover();
    const int leaks = gpu_mock.leaked_objects + gpu_mock.live_objects + gpu_mock.active_contexts;
    if ((leaks == 0 || std::getenv("MOCK_FORGIVES_LEAKS")) && gpu_mock.broken_rules == 0)
        return;
    std::fprintf(stderr, "%s: %d objects leaked, and %d rules were broken\n", model.name, leaks,
                 gpu_mock.broken_rules);
    std::fflush(nullptr);
    _exit(1);
}

// A handler that is added this late runs after every library's destructors, such as DPC++'s.
[[gnu::destructor]] void await_the_end() {
    on_exit(give_verdict, nullptr);
}

} // namespace

void note_broken_rule(const std::string &rule) {
    ++gpu_mock.broken_rules;
    write_text(gpu_mock.last_rule, sizeof gpu_mock.last_rule, rule);
    std::fprintf(stderr, "%s: broken rule: %s\n", model.name, rule.c_str());
}

void break_rule(const std::string &rule, Result result) {
    note_broken_rule(rule);
    throw result;
}

int call(Needs needs, bool fallible, const std::function<void()> &body) noexcept {
    const std::lock_guard lock(state().mutex);
    try {
        require(!gpu_mock.is_shutting_down || needs == Needs::nothing, deinitialized);
        require(state().is_initialized || needs == Needs::nothing, not_initialized);
        if (needs == Needs::context) {
            const Device &current = device(current_ordinal());
            require(model.is_hip || current.retains > 0, context_destroyed);
            require(current.fault == 0, static_cast<Result>(current.fault));
        }
        if (fallible && gpu_mock.fail_in > 0)
            require(--gpu_mock.fail_in != 0,
                    gpu_mock.failure ? static_cast<Result>(gpu_mock.failure) : out_of_memory);
        body();
        return 0;
    } catch (const Result result) {
        return result;
    }
}

Device &device(int ordinal) {
    require(ordinal >= 0 && ordinal < MOCK_DEVICES, invalid_device);
    return state().devices[ordinal];
}

void init(unsigned flags) {
    require(flags == 0, invalid_value);
    require(gpu_mock.init_result == 0, static_cast<Result>(gpu_mock.init_result));
    state().is_initialized = true;
}

std::vector<int> &context_stack() {
    // It outlives the thread's destructors, as a real driver's does.
    thread_local std::vector<int> &stack =
        state().stacks.emplace_back(model.is_hip ? 1 : 0, MOCK_DEVICES - 1);
    return stack;
}

int current_ordinal() {
    require(!context_stack().empty(), invalid_context);
    return context_stack().back();
}

Handle context_of(int ordinal) {
    return &device(ordinal);
}

int ordinal_of(Handle context) {
    for (int ordinal = 0; ordinal < MOCK_DEVICES; ++ordinal)
        if (context == context_of(ordinal))
            return ordinal;
    throw invalid_context;
}

Handle retain_context(int ordinal) {
    gpu_mock.active_contexts += device(ordinal).retains++ == 0;
    return context_of(ordinal);
}

void release_context(int ordinal) {
    if (device(ordinal).retains == 0)
        break_rule("a primary context was released too often", invalid_context);
    if (--device(ordinal).retains != 0)
        return;
    --gpu_mock.active_contexts;
    if (!model.is_hip)
        wipe(ordinal);
}

void set_peer_access(int peer, bool enabled) {
    require(peer != current_ordinal(), invalid_device);
    require(model.is_hip || device(peer).retains > 0, context_destroyed);
    bool &reaches = device(current_ordinal()).reaches.at(peer);
    require(reaches != enabled, enabled ? peer_already_enabled : peer_not_enabled);
    reaches = enabled;
}

void write_text(char *text, int capacity, const std::string &value) {
    std::snprintf(text, static_cast<size_t>(capacity), "%s", value.c_str());
}

std::map<Handle, std::shared_ptr<Object>> &objects() {
    return state().objects;
}

Handle add_object(std::shared_ptr<Object> object, Handle handle) {
    if (!handle) {
        state().last_handle += 16;
        handle = reinterpret_cast<Handle>(state().last_handle);
    }
    gpu_mock.live_objects += object->is_owned;
    objects().emplace(handle, std::move(object));
    return handle;
}

void remove_object(Handle handle) {
    if (const auto node = objects().extract(handle))
        gpu_mock.live_objects -= node.mapped()->is_owned;
}

void destroy_when_idle(Handle handle) {
    if (is_in_use(handle))
        note_broken_rule(format("{} was destroyed while pending work uses it", handle));
    for (int ordinal = 0; ordinal < MOCK_DEVICES; ++ordinal)
        if (is_in_use(handle) || ordinal == current_ordinal())
            drain_device(ordinal);
    remove_object(handle);
}

namespace {

int setting(const char *variable, int otherwise) noexcept {
    const char *text = std::getenv(variable);
    return text ? std::atoi(text) : otherwise;
}

} // namespace
} // namespace mock

GpuMock gpu_mock = {.lose_in = mock::setting("MOCK_LOSE_IN", 0),
                    .registers = 32,
                    .memory_size = static_cast<size_t>(mock::setting("MOCK_MEMORY_MIB", 8192))
                                   << 20,
                    .blocks_on_pageable = std::getenv("MOCK_BLOCKS_ON_PAGEABLE") != nullptr,
                    .reset = mock::reset,
                    .recover = mock::recover};
