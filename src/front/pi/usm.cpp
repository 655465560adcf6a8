// Calls on unified shared memory. A pointer outside every allocation is the client's own memory, of
// the host or of another library on the device, and is taken on trust.
#include "core/checks/transfer.h"
#include "core/memory/virtual_memory.h"
#include "front/binding.h"

#include <bit>

namespace pinion::front::pi {
namespace {

constexpr size_t max_alignment = 2 << 20;

void allocate(pi_usm_type type, void *&result, Context &context, Device *device,
              const pi_usm_mem_properties *properties, size_t size, pi_uint32 alignment) {
    result = nullptr;
    if (device)
        context.require_device(*device);
    const DeviceProperties &limits = (device ? device : context.devices().front())->properties();
    if ((type == PI_MEM_TYPE_HOST     ? limits.host_usm
         : type == PI_MEM_TYPE_DEVICE ? limits.device_usm
                                      : limits.shared_usm) == 0)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "device '{}' has no USM of this kind", limits.name);
    // Both properties are hints.
    for (; properties && properties[0] != 0; properties += 2)
        if (properties[0] != PI_MEM_ALLOC_FLAGS &&
            properties[0] != PI_MEM_USM_ALLOC_BUFFER_LOCATION)
            fail(PI_ERROR_INVALID_PROPERTY, "{:#x} is not a USM property", properties[0]);
    if (std::popcount(alignment) > 1 || alignment > max_alignment)
        fail(PI_ERROR_INVALID_VALUE, "alignment is {}, but must be 0 or a power of two up to {}",
             alignment, max_alignment);
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);

    const Ref<Allocation> allocation = retry_after_retiring(
        context, [&] { return context.allocate(type, device, size, alignment); });
    context.allocations().add(allocation);
    result = allocation->address();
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

void piextUSMFree(Context &context, void *pointer) {
    if (!pointer)
        return;
    const Ref<Allocation> allocation = context.allocations().find(pointer);
    if (!allocation || allocation->address() != pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is not the start of a live allocation of this context",
             pointer);
    if (dynamic_cast<Reservation *>(allocation.get()))
        fail(PI_ERROR_INVALID_VALUE, "{} is a reserved range, for pinionVirtualMemFree", pointer);
    context.free(*allocation);
}

void piextUSMGetMemAllocInfo(Context &context, const void *pointer, pi_mem_alloc_info query,
                             Reply reply) {
    const Ref<Allocation> found = context.allocations().find(pointer);
    switch (query) {
    case PI_MEM_ALLOC_TYPE:
        return reply.set<pi_usm_type>(found ? found->type() : PI_MEM_TYPE_UNKNOWN);
    case PI_MEM_ALLOC_BASE_PTR: return reply.set<void *>(found ? found->address() : nullptr);
    case PI_MEM_ALLOC_SIZE: return reply.set<size_t>(found ? found->size() : 0);
    case PI_MEM_ALLOC_DEVICE:
        return reply.set<pi_device>(found && found->device() ? handle_of(*found->device())
                                                             : nullptr);
    }
    unknown_query(query);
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
    enqueue_fill(queue, PI_COMMAND_TYPE_SVM_MEMFILL,
                 place_at(pointer, "pointer", queue, rows_of(pitch, width), extent), extent,
                 pattern, pattern_size, ordering);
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
    enqueue_copy(queue, PI_COMMAND_TYPE_SVM_MEMCPY,
                 {place_at(source, "source", queue, rows_of(source_pitch, width), extent),
                  place_at(target, "target", queue, rows_of(target_pitch, width), extent), extent},
                 ordering, blocking);
}

void piextUSMEnqueueMemcpy(Queue &queue, pi_bool blocking, void *target, const void *source,
                           size_t size, Ordering ordering) {
    piextUSMEnqueueMemcpy2D(queue, blocking, target, size, source, size, size, 1, ordering);
}

void enqueue_hint(Queue &queue, const Hint &hint, const Ordering &ordering) {
    place_at(hint.pointer, "pointer", queue, {}, {hint.size, 1, 1});
    queue.enqueue(PI_COMMAND_TYPE_MIGRATE_MEM_OBJECTS, hint, ordering);
}

void piextUSMEnqueuePrefetch(Queue &queue, const void *pointer, size_t size,
                             pi_usm_migration_flags flags, Ordering ordering) {
    if (flags > PI_USM_MIGRATION_TBD0)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} have unknown bits", flags);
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
    PINION_BIND(piextUSMFree);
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
