#include "core/objects/context.h"

#include "core/memory/image.h"
#include "core/memory/sampler.h"
#include "core/memory/virtual_memory.h"
#include "core/programs/compiler.h"
#include "core/programs/kernel.h"
#include "core/scheduling/queue.h"
#include "core/scheduling/watcher.h"
#include "support/settings.h"

#include <algorithm>

namespace pinion::core {
namespace {

// With no driver beneath, a native handle is Object::id, the address of the object's first word.
template <class T>
T &own_native(pi_native_handle native) {
    T *object = find_object<T>(Front{}, reinterpret_cast<const void *>(native));
    if (!object)
        fail(PI_ERROR_INVALID_VALUE, "{:#x} is not the native handle of a {}", native,
             T::kind.noun);
    return *object;
}

// Stands for the commands that hold it.
struct Token final : ContextObject {
    explicit Token(Context &context) : ContextObject(Context::kind, context) {}
};

template <class T>
Ref<T> own_native_in(const Context &context, pi_native_handle native) {
    T &object = own_native<T>(native);
    object.require_context(context, "the native handle");
    return object;
}

} // namespace

Checks checks_of_setting() {
    try {
        return Checks::parse(setting("PINION_CHECK").value_or(""), PI_ERROR_INVALID_VALUE);
    } catch (const Error &error) {
        fail(error.code(), "PINION_CHECK: {}", error.what());
    }
}

Context::Context(Platform &platform, Devices devices)
    : Object(kind), platform_(platform), devices_(std::move(devices)) {
    add_checks(checks_of_setting());
}

void Context::add_checks(Checks checks) {
    for (const Device *device : devices_)
        if (checks && !device->checks_kernels())
            fail(PI_ERROR_INVALID_VALUE,
                 "only the emulator can check kernels (PINION_CHECK), and not device '{}'",
                 device->properties().name);
    checks_.bits |= checks.bits;
}

Ref<Context> Platform::import_context(pi_native_handle native, const Devices & /*devices*/,
                                      bool /*owned*/) {
    return own_native<Context>(native);
}

Ref<Queue> Context::import_queue(pi_native_handle native, Device * /*device*/,
                                 pi_queue_properties /*flags*/, bool /*owned*/) {
    return own_native_in<Queue>(*this, native);
}

Ref<Program> Context::import_program(pi_native_handle native, bool /*owned*/) {
    return own_native_in<Program>(*this, native);
}

Ref<Kernel> Context::import_kernel(pi_native_handle native, Program * /*program*/, bool /*owned*/) {
    return own_native_in<Kernel>(*this, native);
}

Ref<Event> Context::import_event(pi_native_handle native, bool /*owned*/) {
    return own_native_in<Event>(*this, native);
}

Ref<Image> Context::create_image_over(Buffer &buffer, pi_mem_flags flags,
                                      const ImageLayout &layout) {
    return make<Image>(buffer, flags, layout);
}

Ref<Sampler> Context::create_sampler(const SamplerState &state) {
    return make<Sampler>(*this, state);
}

Ref<Reservation> Context::reserve(size_t /*size*/, size_t /*alignment*/) {
    fail(PI_ERROR_UNSUPPORTED_FEATURE, "this plugin has no virtual memory");
}

Ref<PhysicalMemory> Context::create_physical_memory(Device & /*device*/, size_t /*size*/) {
    fail(PI_ERROR_UNSUPPORTED_FEATURE, "this plugin has no virtual memory");
}

std::unique_ptr<Module> Context::build(Device &device, const Code &code, const std::string &options,
                                       BuildReport &report) {
    if (code.form == Code::Form::binary)
        return load(device, code, report.log);
    const Code binary{Code::Form::binary,
                      run_compiler(code, device.compiler_target(), options, report)};
    try {
        return load(device, binary, report.log);
    } catch (const Error &error) {
        const bool is_refused = error.code() == PI_ERROR_INVALID_BINARY;
        fail(is_refused ? PI_ERROR_BUILD_PROGRAM_FAILURE : error.code(), "{}", error.what());
    }
}

std::unique_ptr<Module> Context::load(Device &device, const Code & /*binary*/,
                                      std::string & /*log*/) {
    fail(PI_ERROR_UNSUPPORTED_FEATURE, "device '{}' loads no binaries", device.properties().name);
}

std::string Context::compile(Device & /*device*/, const Code &code, const std::string &options,
                             BuildReport &report) {
    return run_compiler(code, "", options, report);
}

void Context::require_device(const Device &device) const {
    if (std::ranges::find(devices_, &device) == devices_.end())
        fail(PI_ERROR_INVALID_DEVICE, "device '{}' is not in the context",
             device.properties().name);
}

void Context::free(Allocation &allocation) {
    hold_until_retired(allocation);
    allocations_.remove(allocation);
}

void Context::hold_until_retired(Object &object) {
    for (Ref<Queue> queue = queue_after(nullptr); queue; queue = queue_after(queue.get()))
        queue->hold_until_retired(object);
}

void Context::retire() {
    for (Ref<Queue> queue = queue_after(nullptr); queue; queue = queue_after(queue.get()))
        queue->retire_all_finished();
}

void Context::retire_when_finished() {
    const Ref<Token> token = make<Token>(*this);
    hold_until_retired(*token);
    if (token->has_one_holder())
        return;
    watch([token] {
        token->context().retire();
        return token->has_one_holder();
    });
}

// Any kernel may follow a stored pointer, so all commands count. But a command that waits for a
// user event may be waiting for this very thread, and then counts only if it names the memory.
void Context::wait_for_users(const Allocation &allocation) {
    for (Ref<Queue> queue = queue_after(nullptr); queue; queue = queue_after(queue.get()))
        queue->wait_for_users(unset_user_events != 0 ? &allocation : nullptr);
}

void Context::notify(const char *message) const noexcept {
    if (notify_)
        notify_(message, nullptr, 0, notify_data_);
}

void Context::register_queue(Queue &queue) {
    const std::lock_guard lock(mutex_);
    queues_.insert(&queue);
}

void Context::unregister_queue(Queue &queue) noexcept {
    const std::lock_guard lock(mutex_);
    queues_.erase(&queue);
}

// Steps through the queues without copying their list, so that freeing memory never allocates.
Ref<Queue> Context::queue_after(Queue *previous) {
    const std::lock_guard lock(mutex_);
    for (auto at = queues_.upper_bound(previous); at != queues_.end(); ++at)
        if ((*at)->try_hold())
            return Ref<Queue>::adopt(*at);
    return {};
}

void Context::destroy() noexcept {
    destructor_callbacks_.run();
    delete this;
}

} // namespace pinion::core
