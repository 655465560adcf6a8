#include "gpu/context.h"

#include "gpu/graph.h"
#include "gpu/memory.h"
#include "gpu/module.h"
#include "gpu/stream.h"
#include "gpu/transfer.h"

#include <algorithm>

namespace pinion::gpu {

using core::DriverQueue;
using core::make;

Context::Context(core::Platform &platform, const core::Devices &devices)
    : core::Context(platform, devices) {
    for (core::Device *device : devices)
        active_.push_back(static_cast<Device *>(device)->activate());
}

ActiveDevice &Context::active(const core::Device *device) const {
    const auto index = device ? std::ranges::find(devices(), device) - devices().begin() : 0;
    return *active_.at(static_cast<size_t>(index));
}

pi_native_handle Context::native() {
    return reinterpret_cast<pi_native_handle>(active().handle());
}

Ref<core::Queue> Context::create_queue(core::Device &device, pi_queue_properties flags) {
    constexpr int lowest = 100;
    const int priority = flags & PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_LOW    ? lowest
                         : flags & PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_HIGH ? -lowest
                                                                          : 0;
    ActiveDevice &on = active(&device);
    const ScopedContext scope(on);
    return make<DriverQueue>(*this, device, flags, DriverQueue::stream_count_for(flags), [&] {
        return make_stream(static_cast<Device &>(device), on, create_stream(on, priority), flags);
    });
}

Ref<core::Graph> Context::create_graph(core::Device &device, bool is_in_order) {
    return make_graph(*this, static_cast<Device &>(device), active(&device), is_in_order);
}

Ref<core::Allocation> Context::allocate(pi_usm_type type, core::Device *device, size_t size,
                                        size_t alignment) {
    return make_allocation(*this, active(device), type, device, size, alignment,
                           type == PI_MEM_TYPE_HOST ? Use::concurrent : Use::atomic);
}

// Without concurrent access, the host may touch no managed memory at all while any kernel runs.
Ref<core::Allocation> Context::allocate_svm(size_t size, size_t alignment) {
    const auto shares_while_running = [](const core::Device *device) {
        return static_cast<const Device *>(device)->takes_hints();
    };
    const bool is_managed = std::ranges::all_of(devices(), shares_while_running);
    return make_allocation(*this, active(), is_managed ? PI_MEM_TYPE_SHARED : PI_MEM_TYPE_HOST,
                           nullptr, size, alignment, Use::atomic);
}

// Several devices must all reach a memory object at one address. Managed memory then follows the
// work from one to another; where it cannot, the bytes stay with the host.
Ref<core::Allocation> Context::storage_for(pi_mem_flags flags, size_t size) {
    const auto migrates = [](const core::Device *device) {
        return static_cast<const Device *>(device)->migrates_on_demand();
    };
    const bool is_shared = devices().size() > 1;
    if (flags & PI_MEM_FLAGS_HOST_PTR_ALLOC ||
        (is_shared && !std::ranges::all_of(devices(), migrates)))
        return make_allocation(*this, active(), PI_MEM_TYPE_HOST, nullptr, size, 0, Use::atomic);
    const auto has_room = [&](core::Device *device) {
        return static_cast<Device *>(device)->free_memory() >= size;
    };
    // A driver would allocate more managed memory than any device has, and then thrash.
    if (is_shared && std::ranges::none_of(devices(), has_room))
        fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, "no device of the context has {} bytes free",
             size);
    return allocate(is_shared ? PI_MEM_TYPE_SHARED : PI_MEM_TYPE_DEVICE, nullptr, size, 0);
}

Ref<core::Buffer> Context::create_buffer(pi_mem_flags flags, size_t size, std::byte *host) {
    const Ref<core::Allocation> storage = storage_for(flags, size);
    std::byte *address = storage->address();
    if (host)
        active().run_now([&](Handle stream) { vendor::copy_bytes(address, host, size, stream); });
    std::byte *mapped_at = flags & PI_MEM_FLAGS_HOST_PTR_USE     ? host
                           : storage->type() == PI_MEM_TYPE_HOST ? address
                                                                 : nullptr;
    return make<core::StoredBuffer>(*this, flags, size, address, mapped_at, core::Storage{storage});
}

// Images with layers are in linear memory, as gpu_kernel.h promises. OpenCL lets a layer be as
// large as any image, which a driver's layered arrays do not.
bool Context::uses_array_for(const core::ImageLayout &layout) const {
    return devices().size() == 1 && first_device().has_arrays() &&
           layout.parameter_type().flags == 0;
}

Ref<core::Image> Context::allocate_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                         const core::HostPixels &host) {
    if (!uses_array_for(layout))
        return Image::in_linear_memory(*this, flags, layout, host,
                                       storage_for(flags, Image::pitched_size(layout)));
    const ScopedContext scope(active());
    Owned array = create_array(active(), layout);
    Owned surface = create_surface(active(), array.get());
    return Image::in_array(*this, flags, layout, host, std::move(array), std::move(surface));
}

Ref<core::Image> Context::create_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                       const core::HostPixels &host) {
    Ref<core::Image> image = allocate_image(
        flags, layout, flags & PI_MEM_FLAGS_HOST_PTR_USE ? host : layout.packed_at(nullptr));
    if (host.pixels)
        active().run_now([&](Handle stream) {
            transfer(core::Copy{place_of(host), place_of(*image), layout.extent_in_bytes()},
                     stream);
        });
    return image;
}

Ref<core::Image> Context::create_image_over(core::Buffer &buffer, pi_mem_flags flags,
                                            const core::ImageLayout &layout) {
    return make<Image>(buffer, flags, layout);
}

std::unique_ptr<core::Module> Context::load(core::Device &device, const core::Code &binary,
                                            std::string &log) {
    return std::make_unique<Module>(static_cast<Device &>(device), active(&device), binary.bytes,
                                    binary.metadata, log);
}

Ref<core::Queue> Context::import_queue(pi_native_handle native, core::Device *device,
                                       pi_queue_properties flags, bool owned) {
    if (!device && devices().size() > 1)
        fail(PI_ERROR_INVALID_DEVICE, "device is null, but the context has {} devices",
             devices().size());
    auto &gpu = device ? static_cast<Device &>(*device) : first_device();
    ActiveDevice &on = active(device);
    constexpr pi_native_handle last_default_stream =
        2; // handles up to this are default streams, never destroyed
    const bool is_owned = owned && native > last_default_stream;
    return make<DriverQueue>(*this, gpu, flags, 1, [&] {
        return make_stream(gpu, on, Owned::import(on, native, driver.destroy_stream, is_owned),
                           flags);
    });
}

Ref<core::Buffer> Context::import_buffer(pi_native_handle native, bool owned) {
    auto *address = reinterpret_cast<std::byte *>(native);
    const ScopedContext scope(active());
    if (const std::optional<Registration> registered = vendor::registration_at(address)) {
        if (owned)
            fail(PI_ERROR_INVALID_VALUE,
                 "{:#x} is registered host memory, which a buffer cannot take over", native);
        return make<core::StoredBuffer>(*this, PI_MEM_FLAGS_ACCESS_RW, registered->size,
                                        registered->on_device, registered->on_host,
                                        core::Storage{});
    }
    const Ref<core::Allocation> usm = allocations().find(address);
    const Ref<core::Allocation> storage =
        usm ? usm : import_allocation(*this, active(), address, owned);
    return make<core::StoredBuffer>(*this, PI_MEM_FLAGS_ACCESS_RW,
                                    storage->size_from(address, PINION_ACCESS_READ_WRITE), address,
                                    storage->type() == PI_MEM_TYPE_HOST ? address : nullptr,
                                    core::Storage{storage, usm && owned});
}

Ref<core::Image> Context::import_image(pi_native_handle native, const core::ImageLayout &layout,
                                       bool owned) {
    if (uses_array_for(layout)) {
        const ScopedContext scope(active());
        Owned surface = create_surface(active(), reinterpret_cast<Handle>(native));
        return Image::in_array(*this, PI_MEM_FLAGS_ACCESS_RW, layout, layout.packed_at(nullptr),
                               Owned::import(active(), native, driver.destroy_array, owned),
                               std::move(surface));
    }
    auto *address = reinterpret_cast<std::byte *>(native);
    const Ref<core::Allocation> found = import_allocation(*this, active(), address, false);
    if (found->address() != address || found->size() < Image::pitched_size(layout))
        fail(PI_ERROR_INVALID_IMAGE_SIZE, "{:#x} is not the start of {} bytes of memory", native,
             Image::pitched_size(layout));
    if (owned && allocations().find(address))
        fail(PI_ERROR_INVALID_VALUE, "{:#x} is USM, which an image cannot take over", native);
    return Image::in_linear_memory(*this, PI_MEM_FLAGS_ACCESS_RW, layout, layout.packed_at(nullptr),
                                   owned ? import_allocation(*this, active(), address, true)
                                         : found);
}

Ref<core::Program> Context::import_program(pi_native_handle native, bool owned) {
    const core::Program::Build build{
        .device = &first_device(),
        .code = std::make_shared<core::Code>(core::Code{core::Code::Form::binary}),
        .status = PI_PROGRAM_BUILD_STATUS_SUCCESS,
        .module = std::make_shared<Module>(first_device(), active(), native, owned)};
    return make<core::Program>(*this, std::vector{build});
}

// A function belongs to its module, so there is nothing to own.
Ref<core::Kernel> Context::import_kernel(pi_native_handle native, core::Program *program,
                                         bool /*owned*/) {
    if (!program)
        fail(PI_ERROR_INVALID_PROGRAM, "program is null, but only it can tell the parameters");
    for (const core::Program::Build &build : program->executables())
        if (const auto name = static_cast<Module &>(*build.module).name_of(native))
            return make<core::Kernel>(*program, *name);
    fail(PI_ERROR_INVALID_KERNEL, "{:#x} is none of the program's functions", native);
}

Ref<core::Event> Context::import_event(pi_native_handle native, bool owned) {
    Owned event = Owned::import(active(), native, driver.destroy_event, owned);
    return make<core::ForeignEvent>(
        *this, core::FencePtr(new Fence(active(), Owned(), std::move(event), nullptr)));
}

} // namespace pinion::gpu
