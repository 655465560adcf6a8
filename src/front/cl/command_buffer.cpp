// cl_khr_command_buffer, but for launches, which are in mutable_dispatch.cpp.
#include "front/cl/command_buffer.h"

#include "core/checks/image.h"
#include "front/buffers.h"
#include "front/cl/buffer.h"
#include "front/cl/properties.h"
#include "front/cl/svm.h"

namespace pinion::front {
namespace cl {

/// The three arguments that begin a call which records a barrier or a transfer.
struct Recorder {
    Graph &graph;
    Context &context;
};

/// The four that end it. Such a command cannot be updated, and so has no handle.
struct FixedCommand : SyncPoints {};

} // namespace cl

template <>
struct Convert<cl::Api, cl::Recorder> {
    static constexpr size_t width = 3;
    static cl::Recorder from(Name name, pinion_cl_command_buffer_khr handle, cl_command_queue queue,
                             const cl_ulong *properties) {
        const cl::CommandBuffer &buffer = Convert<cl::Api, cl::CommandBuffer &>::from(name, handle);
        cl::require_no_queue(queue);
        cl::read_properties(properties, PI_ERROR_INVALID_VALUE,
                            [](uint64_t /*key*/, uint64_t /*value*/) { return false; });
        return {*buffer.graph, buffer.context()};
    }
};

template <>
struct Convert<cl::Api, cl::FixedCommand> {
    static constexpr size_t width = 4;
    static cl::FixedCommand from(Name name, cl_uint count, const NodeId *waits, NodeId *result,
                                 pinion_cl_mutable_command_khr *handle) {
        if (handle)
            fail(PI_ERROR_INVALID_VALUE, "mutable_handle must be null, except for a launch");
        return {Convert<cl::Api, SyncPoints>::from(name, count, waits, result)};
    }
};

namespace cl {
namespace {

// Any number of replays may run at once, so the flag for that needs nothing done.
Ref<CommandBuffer> clCreateCommandBufferKHR(std::vector<Queue *> queues, // NOLINT(*-value-param)
                                            const cl_ulong *properties) {
    if (queues.size() != 1)
        fail(PI_ERROR_INVALID_VALUE, "num_queues is {}, but must be 1", queues.size());
    Ref<CommandBuffer> buffer = make<CommandBuffer>(*queues.front());
    const auto accept = [&](uint64_t key, uint64_t value) {
        constexpr uint64_t known_flags =
            PINION_CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | PINION_CL_COMMAND_BUFFER_MUTABLE_KHR;
        if (key == PINION_CL_COMMAND_BUFFER_FLAGS_KHR) {
            buffer->is_mutable = value & PINION_CL_COMMAND_BUFFER_MUTABLE_KHR;
            require_known_bits(key, value, known_flags);
        } else if (key == PINION_CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR) {
            buffer->asserts_no_more_groups = value != 0;
            require_known_bits(key, value, all_assertions);
        } else {
            return false;
        }
        return true;
    };
    buffer->creation_properties = read_properties(properties, PI_ERROR_INVALID_VALUE, accept);
    return buffer;
}

void clFinalizeCommandBufferKHR(CommandBuffer &buffer) {
    buffer.graph->finalize();
}

void clEnqueueCommandBufferKHR(std::vector<Queue *> queues, // NOLINT(*-value-param)
                               CommandBuffer &buffer, Ordering ordering) {
    if (queues.size() > 1)
        fail(PI_ERROR_INVALID_VALUE, "num_queues is {}, but must be 0 or 1", queues.size());
    Queue &queue = queues.empty() ? *buffer.queue : *queues.front();
    queue.require_context(buffer.context(), "the queue");
    if (&queue.device() != &buffer.graph->device())
        fail(PI_ERROR_INVALID_DEVICE, "the queue is on another device than the command buffer's");
    if (const size_t count = buffer.incomplete_count; count != 0)
        fail(PI_ERROR_INVALID_OPERATION, "an argument is not set in {} of the recorded launches",
             count);
    ordering.enqueue(queue, command(PINION_CL_COMMAND_COMMAND_BUFFER_KHR),
                     buffer.graph->replay_for(queue));
}

cl_uint state_of(const CommandBuffer &buffer) {
    return !buffer.graph->is_finalized()  ? PINION_CL_COMMAND_BUFFER_STATE_RECORDING_KHR
           : buffer.incomplete_count != 0 ? PINION_CL_COMMAND_BUFFER_STATE_FINALIZED_KHR
                                          : PINION_CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
}

void clGetCommandBufferInfoKHR(CommandBuffer &buffer, cl_uint query, Reply reply) {
    switch (query) {
    case PINION_CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply.set<cl_uint>(1);
    case PINION_CL_COMMAND_BUFFER_QUEUES_KHR:
        return reply.set<cl_command_queue>(handle_of(*buffer.queue));
    case PINION_CL_COMMAND_BUFFER_CONTEXT_KHR:
        return reply.set<cl_context>(handle_of(buffer.context()));
    case PINION_CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
        return reply.set<cl_uint>(buffer.reference_count());
    case PINION_CL_COMMAND_BUFFER_STATE_KHR: return reply.set<cl_uint>(state_of(buffer));
    case PINION_CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return reply.set_array(buffer.creation_properties);
    default: unknown_query(query);
    }
}

void clCommandBarrierWithWaitListKHR(Recorder to, FixedCommand sync) {
    sync.record(to.graph, Marker{.is_barrier = true});
}

void clCommandCopyBufferKHR(Recorder to, Buffer &source, Buffer &target, size_t source_offset,
                            size_t target_offset, size_t size, FixedCommand sync) {
    sync.record(to.graph, checked_buffer_copy(to.context, source, {{source_offset}}, target,
                                              {{target_offset}}, {size, 1, 1}));
}

void clCommandCopyBufferRectKHR(Recorder to, Buffer &source, Buffer &target, Size3 source_origin,
                                Size3 target_origin, Size3 region, size_t source_row_pitch,
                                size_t source_slice_pitch, size_t target_row_pitch,
                                size_t target_slice_pitch, FixedCommand sync) {
    const Box in_source{source_origin, source_row_pitch, source_slice_pitch};
    const Box in_target{target_origin, target_row_pitch, target_slice_pitch};
    sync.record(to.graph,
                checked_rect_copy(to.context, source, in_source, target, in_target, region));
}

void clCommandCopyBufferToImageKHR(Recorder to, Buffer &buffer, Image &image, size_t offset,
                                   Size3 origin, Size3 region, FixedCommand sync) {
    sync.record(to.graph, checked_copy_to_image(to.context, buffer, image, offset, origin, region));
}

void clCommandCopyImageKHR(Recorder to, Image &source, Image &target, Size3 source_origin,
                           Size3 target_origin, Size3 region, FixedCommand sync) {
    sync.record(to.graph, checked_image_copy(to.context, source, target, source_origin,
                                             target_origin, region));
}

void clCommandCopyImageToBufferKHR(Recorder to, Image &image, Buffer &buffer, Size3 origin,
                                   Size3 region, size_t offset, FixedCommand sync) {
    sync.record(to.graph,
                checked_copy_to_buffer(to.context, image, buffer, origin, region, offset));
}

void clCommandFillBufferKHR(Recorder to, Buffer &buffer, NotNull<const void *> pattern,
                            size_t pattern_size, size_t offset, size_t size, FixedCommand sync) {
    sync.record(to.graph,
                checked_buffer_fill(to.context, buffer, offset, size, pattern, pattern_size));
}

void clCommandFillImageKHR(Recorder to, Image &image, NotNull<const void *> color, Size3 origin,
                           Size3 region, FixedCommand sync) {
    sync.record(to.graph, checked_image_fill(to.context, image, origin, region, color));
}

void clCommandSVMMemcpyKHR(Recorder to, void *target, const void *source, size_t size,
                           FixedCommand sync) {
    sync.record(to.graph, checked_pointer_copy(to.context, target, source, size));
}

void clCommandSVMMemFillKHR(Recorder to, void *pointer, NotNull<const void *> pattern,
                            size_t pattern_size, size_t size, FixedCommand sync) {
    sync.record(to.graph, checked_pointer_fill(to.context, pointer, pattern, pattern_size, size));
}

} // namespace

bool describe_command_buffers(cl_device_info query, const Reply &reply) {
    switch (query) {
    case PINION_CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
        reply.set<cl_bitfield>(PINION_CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                               PINION_CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
        break;
    case PINION_CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
        reply.set<cl_bitfield>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
        break;
    case PINION_CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
        reply.set<cl_bitfield>(0);
        break;
    case PINION_CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR:
        reply.set<cl_bitfield>(all_updatable_fields);
        break;
    default: return false;
    }
    return true;
}

void bind_command_buffers(Table &table) {
    PINION_CL_EXTEND_PROVISIONAL(clCreateCommandBufferKHR, num_queues, queues, properties,
                                 errcode_ret);
    PINION_CL_EXTEND_PROVISIONAL_AS(clRetainCommandBufferKHR, retain<CommandBuffer>,
                                    command_buffer);
    PINION_CL_EXTEND_PROVISIONAL_AS(clReleaseCommandBufferKHR, release<CommandBuffer>,
                                    command_buffer);
    PINION_CL_EXTEND_PROVISIONAL(clFinalizeCommandBufferKHR, command_buffer);
    PINION_CL_EXTEND_PROVISIONAL(clEnqueueCommandBufferKHR, num_queues, queues, command_buffer,
                                 PINION_CL_ORDERING);
    PINION_CL_EXTEND_PROVISIONAL(clGetCommandBufferInfoKHR, command_buffer, PINION_CL_QUERY);
    PINION_CL_RECORD(clCommandBarrierWithWaitListKHR);
    PINION_CL_RECORD(clCommandCopyBufferKHR, src_buffer, dst_buffer, src_offset, dst_offset, size);
    PINION_CL_RECORD(clCommandCopyBufferRectKHR, src_buffer, dst_buffer, src_origin, dst_origin,
                     region, src_row_pitch, src_slice_pitch, dst_row_pitch, dst_slice_pitch);
    PINION_CL_RECORD(clCommandCopyBufferToImageKHR, src_buffer, dst_image, src_offset, dst_origin,
                     region);
    PINION_CL_RECORD(clCommandCopyImageKHR, src_image, dst_image, src_origin, dst_origin, region);
    PINION_CL_RECORD(clCommandCopyImageToBufferKHR, src_image, dst_buffer, src_origin, region,
                     dst_offset);
    PINION_CL_RECORD(clCommandFillBufferKHR, buffer, pattern, pattern_size, offset, size);
    PINION_CL_RECORD(clCommandFillImageKHR, image, fill_color, origin, region);
    PINION_CL_RECORD(clCommandSVMMemcpyKHR, dst_ptr, src_ptr, size);
    PINION_CL_RECORD(clCommandSVMMemFillKHR, svm_ptr, pattern, pattern_size, size);
}

} // namespace cl
} // namespace pinion::front
