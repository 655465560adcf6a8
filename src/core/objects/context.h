// A context, which is also the backend's factory for everything inside it.
#pragma once

#include "core/memory/allocation.h"
#include "core/objects/destructor_callbacks.h"
#include "core/objects/platform.h"
#include "formats/check_plan.h"

#include <memory>
#include <mutex>
#include <set>

namespace pinion::core {

class Buffer;
class Event;
class Graph;
class Image;
class Kernel;
class Module;
class PhysicalMemory;
class Program;
class Queue;
class Reservation;
class Sampler;
struct BuildReport;
struct Code;
struct HostPixels;
struct ImageLayout;
struct SamplerState;

/// The keys and values that an object was created with, and their terminator, as the client gave
/// them. A front sets it before the client has the object, and only reads it afterwards.
using PropertyList = std::vector<uint64_t>;

/// Those that PINION_CHECK names.
Checks checks_of_setting();

/// A backend derives from this. The arguments of its virtual functions have been checked already.
class Context : public Object {
public:
    static constexpr Kind kind{"context", PI_ERROR_INVALID_CONTEXT};

    Platform &platform() const { return *platform_; }
    const Devices &devices() const { return devices_; }
    void require_device(const Device &device) const;

    /// What the kernels that are built here are checked for.
    Checks checks() const { return checks_; }
    /// Call it before anything is made in the context. Throws if a device cannot check kernels.
    void add_checks(Checks checks);

    virtual Ref<Queue> create_queue(Device &device, pi_queue_properties flags) = 0;
    virtual Ref<Graph> create_graph(Device &device, bool is_in_order) = 0;
    virtual Ref<Buffer> create_buffer(pi_mem_flags flags, size_t size, std::byte *host) = 0;
    virtual Ref<Image> create_image(pi_mem_flags flags, const ImageLayout &layout,
                                    const HostPixels &host) = 0;
    virtual Ref<Image> create_image_over(Buffer &buffer, pi_mem_flags flags,
                                         const ImageLayout &layout);
    virtual Ref<Sampler> create_sampler(const SamplerState &state);
    /// `device` is null for host memory, and may be for shared memory.
    virtual Ref<Allocation> allocate(pi_usm_type type, Device *device, size_t size,
                                     size_t alignment) = 0;
    /// Memory that the host and every device reach at one address, with the devices' atomics. The
    /// host may use it while kernels run, though not the same bytes unless all have fine grain.
    virtual Ref<Allocation> allocate_svm(size_t size, size_t alignment) {
        return allocate(PI_MEM_TYPE_SHARED, nullptr, size, alignment);
    }
    // These two are called only where every device has virtual memory.
    virtual Ref<Reservation> reserve(size_t size, size_t alignment);
    virtual Ref<PhysicalMemory> create_physical_memory(Device &device, size_t size);
    /// Makes a module of any form of code. The default has pinion-cc make a binary, for `load`.
    virtual std::unique_ptr<Module> build(Device &device, const Code &code,
                                          const std::string &options, BuildReport &report);
    /// Makes a serialised ObjectCode of source or SPIR-V. The default asks pinion-cc.
    virtual std::string compile(Device &device, const Code &code, const std::string &options,
                                BuildReport &report);

    // These wrap a driver's object that the client made. If `owned`, the wrapper takes over the
    // client's reference. The defaults suit a backend with no driver, whose native handles are its
    // own objects.
    virtual Ref<Queue> import_queue(pi_native_handle native, Device *device,
                                    pi_queue_properties flags, bool owned);
    virtual Ref<Buffer> import_buffer(pi_native_handle native, bool owned) = 0;
    virtual Ref<Image> import_image(pi_native_handle native, const ImageLayout &layout,
                                    bool owned) = 0;
    virtual Ref<Program> import_program(pi_native_handle native, bool owned);
    virtual Ref<Kernel> import_kernel(pi_native_handle native, Program *program, bool owned);
    virtual Ref<Event> import_event(pi_native_handle native, bool owned);

    Allocations &allocations() { return allocations_; }
    /// Removes an allocation from the client's view. Its memory lasts until the commands enqueued
    /// so far are done, since any kernel may reach it through a stored pointer.
    void free(Allocation &allocation);
    /// Holds `object` until the commands enqueued so far, on any queue, have been retired.
    void hold_until_retired(Object &object);

    /// Retires the finished commands of every queue, which frees what only they still held.
    void retire();
    /// Has the watcher thread retire the commands enqueued so far, if no call of the client does.
    void retire_when_finished();
    /// Blocks until the commands enqueued so far that may use the allocation have ended.
    void wait_for_users(const Allocation &allocation);

    void set_notify(pi_context_notify notify, void *user_data) {
        notify_ = notify;
        notify_data_ = user_data;
    }
    /// Passes a failure to the client's callback, if there is one.
    void notify(const char *message) const noexcept;
    DestructorCallbacks &destructor_callbacks() { return destructor_callbacks_; }

    PropertyList creation_properties;
    std::atomic<size_t> unset_user_events = 0; // each UserEvent counts itself

    // A queue is registered from when the client gets it until it is destroyed.
    void register_queue(Queue &queue);
    void unregister_queue(Queue &queue) noexcept;

protected:
    Context(Platform &platform, Devices devices);

    /// Loads a binary, for the default `build`. The driver's messages go to `log`, also on failure.
    virtual std::unique_ptr<Module> load(Device &device, const Code &binary, std::string &log);

private:
    void destroy() noexcept final;
    Ref<Queue> queue_after(Queue *previous);

    Ref<Platform> platform_;
    Devices devices_;
    Checks checks_;
    Allocations allocations_;
    pi_context_notify notify_ = nullptr;
    void *notify_data_ = nullptr;
    DestructorCallbacks destructor_callbacks_;

    std::mutex mutex_;
    std::set<Queue *> queues_;
};

/// An object that lives in a context, and keeps it alive.
class ContextObject : public Object {
public:
    Context &context() const { return *context_; }

    /// Throws PI_ERROR_INVALID_CONTEXT unless the object is in `expected`. `name` is for the
    /// message.
    void require_context(const Context &expected, const char *name) const {
        if (context_.get() != &expected)
            fail(PI_ERROR_INVALID_CONTEXT, "{} belongs to another context", name);
    }

protected:
    ContextObject(const Kind &kind, Context &context) : Object(kind), context_(context) {}

private:
    Ref<Context> context_;
};

} // namespace pinion::core
