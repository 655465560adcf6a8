// Calls on queues, and the commands that only order others.
#include "front/cl/properties.h"
#include "front/cl/table.h"
#include "front/events.h"

namespace pinion::front::cl {
namespace {

Ref<Queue> clCreateCommandQueue(Context &context, Device &device,
                                cl_command_queue_properties flags) {
    context.require_device(device);
    if (flags >= 2 * CL_QUEUE_ON_DEVICE_DEFAULT)
        fail(PI_ERROR_INVALID_VALUE, "queue properties {:#x} have unknown bits", flags);
    if (flags >= CL_QUEUE_ON_DEVICE) {
        constexpr cl_bitfield needed = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        fail((flags & needed) == needed ? PI_ERROR_INVALID_QUEUE_PROPERTIES
                                        : PI_ERROR_INVALID_VALUE,
             "queues on the device are not supported");
    }
    return create_queue(context, device, flags);
}

Ref<Queue> clCreateCommandQueueWithProperties(Context &context, Device &device,
                                              const cl_queue_properties *properties) {
    cl_command_queue_properties flags = 0;
    bool has_size = false;
    PropertyList list =
        read_properties(properties, PI_ERROR_INVALID_VALUE, [&](uint64_t key, uint64_t value) {
            flags = key == CL_QUEUE_PROPERTIES ? value : flags;
            has_size |= key == CL_QUEUE_SIZE;
            return key == CL_QUEUE_PROPERTIES || key == CL_QUEUE_SIZE;
        });
    if (has_size && !(flags & CL_QUEUE_ON_DEVICE))
        fail(PI_ERROR_INVALID_VALUE, "only a queue on the device takes CL_QUEUE_SIZE");
    Ref<Queue> queue = clCreateCommandQueue(context, device, flags);
    queue->creation_properties = std::move(list);
    return queue;
}

void clGetCommandQueueInfo(Queue &queue, cl_command_queue_info query, Reply reply) {
    constexpr cl_bitfield known =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    switch (query) {
    case CL_QUEUE_CONTEXT: return reply.set<cl_context>(handle_of(queue.context()));
    case CL_QUEUE_DEVICE: return reply.set<cl_device_id>(handle_of(queue.device()));
    case CL_QUEUE_REFERENCE_COUNT: return reply.set<cl_uint>(queue.reference_count());
    case CL_QUEUE_PROPERTIES: return reply.set<cl_bitfield>(queue.flags() & known);
    case CL_QUEUE_PROPERTIES_ARRAY: return reply.set_array(queue.creation_properties);
    case CL_QUEUE_DEVICE_DEFAULT: return reply.set<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE: fail(PI_ERROR_INVALID_QUEUE, "only a queue on the device has a size");
    default: unknown_query(query);
    }
}

void clFlush(Queue &queue) {
    queue.flush();
}

void clFinish(Queue &queue) {
    queue.finish();
}

void clEnqueueMarkerWithWaitList(Queue &queue, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_MARKER, Marker{});
}

void clEnqueueBarrierWithWaitList(Queue &queue, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_BARRIER, Marker{.is_barrier = true});
}

void clEnqueueMarker(Queue &queue, cl_event &event) {
    clEnqueueMarkerWithWaitList(queue, {{}, &event});
}

void clEnqueueBarrier(Queue &queue) {
    clEnqueueBarrierWithWaitList(queue, {});
}

void clEnqueueWaitForEvents(Queue &queue, cl_uint count, NotNull<const cl_event *> events) {
    clEnqueueBarrierWithWaitList(queue, {checked_events<Api>(count, events)});
}

} // namespace

void bind_queues(Table &table) {
    PINION_CL_BIND(clCreateCommandQueue, context, device, properties, errcode_ret);
    PINION_CL_BIND(clCreateCommandQueueWithProperties, context, device, properties, errcode_ret);
    table.extensions["clCreateCommandQueueWithPropertiesKHR"] =
        reinterpret_cast<void *>(table.dispatch.clCreateCommandQueueWithProperties);
    PINION_CL_BIND(clGetCommandQueueInfo, command_queue, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clRetainCommandQueue, retain<Queue>, command_queue);
    PINION_CL_BIND_AS(clReleaseCommandQueue, release<Queue>, command_queue);
    PINION_CL_BIND(clFlush, command_queue);
    PINION_CL_BIND(clFinish, command_queue);
    PINION_CL_BIND(clEnqueueMarkerWithWaitList, command_queue, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueBarrierWithWaitList, command_queue, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueMarker, command_queue, event);
    PINION_CL_BIND(clEnqueueBarrier, command_queue);
    PINION_CL_BIND(clEnqueueWaitForEvents, command_queue, num_events, event_list);
}

} // namespace pinion::front::cl
