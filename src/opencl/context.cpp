#include "opencl/context.h"

#include "formats/object_code.h"
#include "opencl/build.h"
#include "opencl/function.h"
#include "opencl/graph.h"
#include "opencl/memory.h"
#include "opencl/module.h"
#include "opencl/signatures.h"
#include "opencl/stream.h"

#include <algorithm>

namespace pinion::opencl {

using core::DriverQueue;
using core::make;

namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

// Drivers disagree on the code for a format that they lack.
void require_format(cl_context context, pi_mem_flags flags, cl_mem_object_type type,
                    const cl_image_format &format) {
    const cl_mem_flags access = flags & kernel_access;
    cl_uint count = 0;
    cl.clGetSupportedImageFormats(context, access, type, 0U, nullptr, &count);
    std::vector<cl_image_format> formats(count);
    if (count != 0)
        cl.clGetSupportedImageFormats(context, access, type, count, formats.data(), nullptr);
    if (std::ranges::none_of(formats, [&](const cl_image_format &f) {
            return std::memcmp(&f, &format, sizeof f) == 0;
        }))
        fail(PI_ERROR_IMAGE_FORMAT_NOT_SUPPORTED,
             "the driver has no images of order {:#x} and type {:#x}", format.image_channel_order,
             format.image_channel_data_type);
}

// The pixels are those of `buffer` if it is not null, or else start as `host` has them.
OwnedMem create_driver_image(cl_context context, pi_mem_flags flags,
                             const core::ImageLayout &layout, const core::HostPixels &host,
                             cl_mem buffer) {
    const cl_image_format format{layout.format.image_channel_order,
                                 layout.format.image_channel_data_type};
    require_format(context, flags, layout.type, format);
    cl_image_desc desc{layout.type, layout.size_in(0), layout.size_in(1), layout.size_in(2),
                       layout.array_size()};
    if (host.pixels) {
        desc.image_row_pitch = host.row_pitch;
        desc.image_slice_pitch = layout.client_slice_pitch(host.row_pitch, host.slice_pitch);
    }
    desc.buffer = buffer;
    return OwnedMem(cl.clCreateImage.make(context, flags, &format, &desc, host.pixels));
}

} // namespace

Ref<core::Queue> Context::create_queue(core::Device &device, pi_queue_properties flags) {
    const cl_command_queue_properties properties = flags & CL_QUEUE_PROFILING_ENABLE;
    return make<DriverQueue>(*this, device, flags, DriverQueue::stream_count_for(flags), [&] {
        OwnedQueue queue(cl.clCreateCommandQueue.make(get(), id_of(device), properties));
        return make_stream(std::move(queue), properties, static_cast<Device &>(device), usm_);
    });
}

Ref<core::Graph> Context::create_graph(core::Device &device, bool is_in_order) {
    return make<Graph>(*this, device, is_in_order);
}

Ref<core::Buffer> Context::create_buffer(pi_mem_flags flags, size_t size, std::byte *host) {
    OwnedMem mem(cl.clCreateBuffer.make(get(), flags, size, host));
    return make<Buffer>(*this, flags, size, flags & CL_MEM_USE_HOST_PTR ? host : nullptr,
                        std::move(mem));
}

Ref<core::Image> Context::create_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                       const core::HostPixels &host) {
    return make<Image>(*this, flags, layout,
                       flags & CL_MEM_USE_HOST_PTR ? host : layout.packed_at(nullptr),
                       create_driver_image(get(), flags, layout, host, nullptr));
}

Ref<core::Image> Context::create_image_over(core::Buffer &buffer, pi_mem_flags flags,
                                            const core::ImageLayout &layout) {
    return make<Image>(buffer, flags, layout,
                       create_driver_image(get(), flags & kernel_access, layout,
                                           layout.packed_at(nullptr),
                                           reinterpret_cast<cl_mem>(buffer.native())));
}

Ref<core::Sampler> Context::create_sampler(const core::SamplerState &state) {
    return make<Sampler>(*this, state,
                         OwnedSampler(cl.clCreateSampler.make(get(), state.normalized,
                                                              state.addressing, state.filter)));
}

std::unique_ptr<core::Module> Context::build(core::Device &device, const core::Code &code,
                                             const std::string &options,
                                             core::BuildReport &report) {
    cl_device_id id = id_of(device);
    if (code.form != core::Code::Form::binary) {
        OwnedProgram program = build_program(*this, id, code, options, report);
        Signatures signatures = learn_signatures(*this, id, program.get(), code, options);
        return std::make_unique<Module>(*this, id, std::move(program), std::move(signatures));
    }
    StoredBinary stored = read_stored_binary(code.bytes);
    const core::Code own{code.form, std::string(stored.driver_binary)};
    return std::make_unique<Module>(*this, id, build_program(*this, id, own, options, report),
                                    std::move(stored.signatures));
}

std::string Context::compile(core::Device &device, const core::Code &code,
                             const std::string &options, core::BuildReport &report) {
    const OwnedProgram program = compile_program(*this, id_of(device), code, options, report);
    return ObjectCode{ObjectCode::opencl, driver_binary(program.get(), id_of(device))}.serialized();
}

void Context::require_own(cl_context context) const {
    if (context != get())
        fail(PI_ERROR_INVALID_CONTEXT, "the native handle belongs to another context");
}

Ref<core::Queue> Context::import_queue(pi_native_handle native, core::Device *device,
                                       pi_queue_properties flags, bool owned) {
    return OwnedQueue::import(native, owned, [&](OwnedQueue queue) {
        const auto &info = cl.clGetCommandQueueInfo;
        require_own(info.get<cl_context>(queue.get(), CL_QUEUE_CONTEXT));
        core::Device *own = static_cast<Platform &>(platform())
                                .device_of(info.get<cl_device_id>(queue.get(), CL_QUEUE_DEVICE));
        if (!own || (device && device != own))
            fail(PI_ERROR_INVALID_DEVICE, "the native queue is on another device");
        require_device(*own);
        // These two flags come from the driver's queue, whatever the client says.
        constexpr pi_queue_properties fixed =
            CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        const auto properties =
            info.get<cl_command_queue_properties>(queue.get(), CL_QUEUE_PROPERTIES) & fixed;
        return make<DriverQueue>(*this, *own, (flags & ~fixed) | properties, 1, [&] {
            return make_stream(std::move(queue), properties, static_cast<Device &>(*own), usm_);
        });
    });
}

Ref<core::Buffer> Context::import_buffer(pi_native_handle native, bool owned) {
    return OwnedMem::import(native, owned, [&](OwnedMem mem) {
        const auto &info = cl.clGetMemObjectInfo;
        require_own(info.get<cl_context>(mem.get(), CL_MEM_CONTEXT));
        if (info.get<cl_mem_object_type>(mem.get(), CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
            fail(PI_ERROR_INVALID_MEM_OBJECT, "the native handle is not a buffer");
        const auto flags = info.get<cl_mem_flags>(mem.get(), CL_MEM_FLAGS);
        const auto size = info.get<size_t>(mem.get(), CL_MEM_SIZE);
        auto *host = flags & CL_MEM_USE_HOST_PTR ? info.get<std::byte *>(mem.get(), CL_MEM_HOST_PTR)
                                                 : nullptr;
        return make<Buffer>(*this, flags, size, host, std::move(mem));
    });
}

Ref<core::Image> Context::import_image(pi_native_handle native, const core::ImageLayout &layout,
                                       bool owned) {
    return OwnedMem::import(native, owned, [&](OwnedMem mem) {
        require_own(cl.clGetMemObjectInfo.get<cl_context>(mem.get(), CL_MEM_CONTEXT));
        bool matches =
            cl.clGetMemObjectInfo.get<cl_mem_object_type>(mem.get(), CL_MEM_TYPE) == layout.type &&
            cl.clGetImageInfo.get<size_t>(mem.get(), CL_IMAGE_ELEMENT_SIZE) == layout.pixel_size;
        if (matches && layout.is_array())
            matches = cl.clGetImageInfo.get<size_t>(mem.get(), CL_IMAGE_ARRAY_SIZE) ==
                      layout.array_size();
        for (cl_uint d = 0; matches && d < layout.dimensions(); ++d)
            matches =
                cl.clGetImageInfo.get<size_t>(mem.get(), CL_IMAGE_WIDTH + d) == layout.extent[d];
        if (!matches)
            fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
                 "the native handle is not an image of that format and shape");
        return make<Image>(*this, PI_MEM_FLAGS_ACCESS_RW, layout, layout.packed_at(nullptr),
                           std::move(mem));
    });
}

Ref<core::Program> Context::import_program(pi_native_handle native, bool owned) {
    return OwnedProgram::import(native, owned, [&](OwnedProgram program) {
        require_own(cl.clGetProgramInfo.get<cl_context>(program.get(), CL_PROGRAM_CONTEXT));
        return make<core::Program>(*this, Module::builds_of(*this, program.get()));
    });
}

Ref<core::Kernel> Context::import_kernel(pi_native_handle native, core::Program *program,
                                         bool owned) {
    return OwnedKernel::import(native, owned, [&](OwnedKernel kernel) {
        const auto &info = cl.clGetKernelInfo;
        require_own(info.get<cl_context>(kernel.get(), CL_KERNEL_CONTEXT));
        const Ref<core::Program> parent =
            program ? *program
                    : import_program(info.get<pi_native_handle>(kernel.get(), CL_KERNEL_PROGRAM),
                                     false);
        return make<core::Kernel>(
            *parent, info.text(kernel.get(), CL_KERNEL_FUNCTION_NAME), [&](core::Module &module) {
                std::unique_ptr<Function> function =
                    static_cast<Module &>(module).wrap(OwnedKernel::share(kernel.get()));
                function->share();
                return function;
            });
    });
}

Ref<core::Event> Context::import_event(pi_native_handle native, bool owned) {
    return OwnedEvent::import(native, owned, [&](OwnedEvent event) {
        require_own(cl.clGetEventInfo.get<cl_context>(event.get(), CL_EVENT_CONTEXT));
        if (cl_command_queue queue =
                cl.clGetEventInfo.get<cl_command_queue>(event.get(), CL_EVENT_COMMAND_QUEUE))
            cl.clFlush(queue);
        return make<core::ForeignEvent>(*this, make_fence(std::move(event)));
    });
}

} // namespace pinion::opencl
