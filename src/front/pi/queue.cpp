// Calls on queues, and the commands that only order others.
#include "core/checks/scheduling.h"
#include "core/checks/transfer.h"
#include "front/pi/table.h"

namespace pinion::front::pi {
namespace {

pi_queue_properties checked_flags(pi_queue_properties flags) {
    constexpr pi_queue_properties priorities =
        PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_LOW | PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_HIGH;
    if (flags >= 2 * PI_EXT_QUEUE_FLAG_SUBMISSION_IMMEDIATE)
        fail(PI_ERROR_INVALID_VALUE, "queue flags {:#x} have unknown bits", flags);
    if (flags & (PI_QUEUE_FLAG_ON_DEVICE | PI_QUEUE_FLAG_ON_DEVICE_DEFAULT))
        fail(PI_ERROR_INVALID_QUEUE_PROPERTIES, "queues on the device are not supported");
    if ((flags & priorities) == priorities)
        fail(PI_ERROR_INVALID_QUEUE_PROPERTIES, "the priority is both low and high");
    return flags;
}

pi_queue_properties flags_in(const pi_queue_properties *properties) {
    pi_queue_properties flags = 0;
    for (; properties && properties[0] != 0; properties += 2) {
        if (properties[0] == PI_QUEUE_FLAGS)
            flags = properties[1];
        else if (properties[0] != PI_QUEUE_COMPUTE_INDEX)
            fail(PI_ERROR_INVALID_VALUE, "{:#x} is not a queue property", properties[0]);
        else if (properties[1] != 0)
            fail(PI_ERROR_INVALID_QUEUE_PROPERTIES, "the compute index is {}, but only 0 exists",
                 properties[1]);
    }
    return flags;
}

void piQueueCreate(Context &context, Device &device, pi_queue_properties flags, Out<Queue> result) {
    context.require_device(device);
    result.give(create_queue(context, device, checked_flags(flags)));
}

void piextQueueCreate(Context &context, Device &device, const pi_queue_properties *properties,
                      Out<Queue> result) {
    piQueueCreate(context, device, flags_in(properties), result);
}

void piQueueGetInfo(Queue &queue, pi_queue_info query, Reply reply) {
    switch (query) {
    case PI_QUEUE_INFO_CONTEXT: return reply.set<pi_context>(handle_of(queue.context()));
    case PI_QUEUE_INFO_DEVICE: return reply.set<pi_device>(handle_of(queue.device()));
    case PI_QUEUE_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(queue.reference_count());
    case PI_QUEUE_INFO_PROPERTIES: return reply.set<pi_queue_properties>(queue.flags());
    case PI_QUEUE_INFO_DEVICE_DEFAULT: return reply.set<pi_queue>(nullptr);
    case PI_EXT_ONEAPI_QUEUE_INFO_EMPTY:
        queue.retire_all_finished();
        return reply.set<pi_bool>(queue.is_idle());
    case PI_QUEUE_INFO_SIZE: fail(PI_ERROR_INVALID_QUEUE, "only a queue on the device has a size");
    }
    unknown_query(query);
}

void piQueueFinish(Queue &queue) {
    queue.finish();
}

void piQueueFlush(Queue &queue) {
    queue.flush();
}

void piextQueueGetNativeHandle(Queue &queue, pi_native_handle &native, int32_t *descriptor) {
    native = queue.native();
    if (descriptor)
        *descriptor = 0;
}

// 0 is let through: it is a GPU's default stream.
void piextQueueCreateWithNativeHandle(pi_native_handle native, int32_t /*descriptor*/,
                                      Context &context, Device *device, bool owned,
                                      const pi_queue_properties *properties, Out<Queue> result) {
    if (device)
        context.require_device(*device);
    const Ref<Queue> queue =
        context.import_queue(native, device, checked_flags(flags_in(properties)), owned);
    context.register_queue(*queue);
    result.give(queue);
}

void piEnqueueEventsWait(Queue &queue, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_MARKER, Marker{});
}

void piEnqueueEventsWaitWithBarrier(Queue &queue, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_BARRIER, Marker{.is_barrier = true});
}

void pinionEnqueueNativeCommand(Queue &queue, pinion_native_command function, void *user_data,
                                std::vector<Mem *> mems, // NOLINT(*-value-param): as bound
                                Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_NATIVE_KERNEL,
                     checked_native_command(queue.context(), function, user_data, mems));
}

void pinionQueueCancel(Queue &queue) {
    queue.cancel();
}

} // namespace

void bind_queues(Table &table) {
    PINION_BIND(pinionQueueCancel);
    PINION_BIND(pinionEnqueueNativeCommand);
    PINION_BIND(piQueueCreate);
    PINION_BIND(piextQueueCreate);
    PINION_BIND(piQueueGetInfo);
    PINION_BIND(piQueueFinish);
    PINION_BIND(piQueueFlush);
    PINION_BIND_AS(piQueueRetain, retain<Queue>);
    PINION_BIND_AS(piQueueRelease, release<Queue>);
    PINION_BIND(piextQueueGetNativeHandle);
    PINION_BIND(piextQueueCreateWithNativeHandle);
    PINION_BIND(piEnqueueEventsWait);
    PINION_BIND(piEnqueueEventsWaitWithBarrier);
}

} // namespace pinion::front::pi
