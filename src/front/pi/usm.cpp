// Calls on unified shared memory. A pointer outside every allocation is the client's own memory, of
// the host or of another library on the device, and is taken on trust.
#include "core/checks/memory.h"
#include "core/checks/transfer.h"
#include "front/allocations.h"
#include "front/pi/table.h"
#include "front/pi/transfers.h"

namespace pinion::front::pi {
namespace {

void allocate(pi_usm_type type, void *&result, Context &context, Device *device,
              const pi_usm_mem_properties *properties, size_t size, pi_uint32 alignment) {
    result = nullptr;
    require_usm(context, device, type);
    // Both properties are hints.
    for (; properties && properties[0] != 0; properties += 2)
        if (properties[0] != PI_MEM_ALLOC_FLAGS &&
            properties[0] != PI_MEM_USM_ALLOC_BUFFER_LOCATION)
            fail(PI_ERROR_INVALID_PROPERTY, "{:#x} is not a USM property", properties[0]);
    result = allocate_usm(context, device, type, size, alignment);
}

void piextUSMHostAlloc(void *&result, Context &context, const pi_usm_mem_properties *properties,
                       size_t size, pi_uint32 alignment) {
    allocate(PI_MEM_TYPE_HOST, result, context, nullptr, properties, size, alignment);
}

void piextUSMDeviceAlloc(void *&result, Context &context, Device &device,
                         const pi_usm_mem_properties *properties, size_t size,
                         pi_uint32 alignment) {
    allocate(PI_MEM_TYPE_DEVICE, result, context, &device, properties, size, alignment);
}

void piextUSMSharedAlloc(void *&result, Context &context, Device *device,
                         const pi_usm_mem_properties *properties, size_t size,
                         pi_uint32 alignment) {
    allocate(PI_MEM_TYPE_SHARED, result, context, device, properties, size, alignment);
}

void piextUSMGetMemAllocInfo(Context &context, const void *pointer, pi_mem_alloc_info query,
                             Reply reply) {
    describe_allocation<Api>(context.allocations().find(pointer).get(), query, reply);
}

// PI has no default pitch for USM.
Box rows_of(size_t pitch, size_t width) {
    if (pitch < width)
        fail(PI_ERROR_INVALID_VALUE, "a pitch of {} is less than the width of {}", pitch, width);
    return {{}, pitch};
}

void piextUSMEnqueueFill2D(Queue &queue, void *pointer, size_t pitch, size_t pattern_size,
                           NotNull<const void *> pattern, size_t width, size_t height,
                           Ordering ordering) {
    const Size3 extent{width, height, 1};
    Place target = place_at(pointer, "pointer", queue.context(), rows_of(pitch, width), extent);
    ordering.enqueue(queue, PI_COMMAND_TYPE_SVM_MEMFILL,
                     checked_fill(std::move(target), extent, pattern, pattern_size));
}

void piextUSMEnqueueMemset2D(Queue &queue, void *pointer, size_t pitch, int value, size_t width,
                             size_t height, Ordering ordering) {
    const auto byte = static_cast<unsigned char>(value);
    piextUSMEnqueueFill2D(queue, pointer, pitch, 1, {&byte}, width, height, ordering);
}

void piextUSMEnqueueMemset(Queue &queue, void *pointer, pi_int32 value, size_t size,
                           Ordering ordering) {
    piextUSMEnqueueMemset2D(queue, pointer, size, value, size, 1, ordering);
}

void piextUSMEnqueueMemcpy2D(Queue &queue, pi_bool blocking, void *target, size_t target_pitch,
                             const void *source, size_t source_pitch, size_t width, size_t height,
                             Ordering ordering) {
    const Size3 extent{width, height, 1};
    Copy copy{place_at(source, "source", queue.context(), rows_of(source_pitch, width), extent),
              place_at(target, "target", queue.context(), rows_of(target_pitch, width), extent),
              extent};
    ordering.enqueue(queue, PI_COMMAND_TYPE_SVM_MEMCPY, checked_copy(std::move(copy)), blocking);
}

void piextUSMEnqueueMemcpy(Queue &queue, pi_bool blocking, void *target, const void *source,
                           size_t size, Ordering ordering) {
    piextUSMEnqueueMemcpy2D(queue, blocking, target, size, source, size, size, 1, ordering);
}

void enqueue_hint(Queue &queue, const Hint &hint, const Ordering &ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_MIGRATE_MEM_OBJECTS,
                     checked_hint(queue.context(), hint));
}

void piextUSMEnqueuePrefetch(Queue &queue, const void *pointer, size_t size,
                             pi_usm_migration_flags flags, Ordering ordering) {
    check_migration_flags(flags);
    enqueue_hint(queue, {pointer, size, std::nullopt}, ordering);
}

void piextUSMEnqueueMemAdvise(Queue &queue, const void *pointer, size_t size, pi_mem_advice advice,
                              pi_event *event) {
    enqueue_hint(queue, {pointer, size, advice}, {{}, event});
}

// No backend has a use for these two hints.
void piextUSMImport(NotNull<const void *> /*pointer*/, size_t /*size*/, Context & /*context*/) {}
void piextUSMRelease(NotNull<const void *> /*pointer*/, Context & /*context*/) {}

} // namespace

void bind_usm(Table &table) {
    PINION_BIND(piextUSMHostAlloc);
    PINION_BIND(piextUSMDeviceAlloc);
    PINION_BIND(piextUSMSharedAlloc);
    PINION_BIND_AS(piextUSMFree, free_usm);
    PINION_BIND(piextUSMGetMemAllocInfo);
    PINION_BIND(piextUSMEnqueueFill2D);
    PINION_BIND(piextUSMEnqueueMemset2D);
    PINION_BIND(piextUSMEnqueueMemset);
    PINION_BIND(piextUSMEnqueueMemcpy2D);
    PINION_BIND(piextUSMEnqueueMemcpy);
    PINION_BIND(piextUSMEnqueuePrefetch);
    PINION_BIND(piextUSMEnqueueMemAdvise);
    PINION_BIND(piextUSMImport);
    PINION_BIND(piextUSMRelease);
}

} // namespace pinion::front::pi
