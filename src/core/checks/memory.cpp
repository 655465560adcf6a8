#include "core/checks/memory.h"

#include "core/memory/virtual_memory.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <bit>

namespace pinion::core {
namespace {

constexpr size_t max_usm_alignment = 2 << 20;

template <class Allocate>
void *add_allocation(Context &context, size_t size, pi_uint32 alignment, Allocate allocate) {
    if (std::popcount(alignment) > 1 || alignment > max_usm_alignment)
        fail(PI_ERROR_INVALID_VALUE, "alignment is {}, but must be 0 or a power of two up to {}",
             alignment, max_usm_alignment);
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);

    const Ref<Allocation> allocation = retry_after_retiring(context, allocate);
    context.allocations().add(allocation);
    return allocation->address();
}

} // namespace

pi_mem_flags checked_mem_flags(pi_mem_flags flags, const void *host) {
    // The bit between PI's two access flags is OpenCL's write-only.
    constexpr pi_mem_flags access = 2 * PI_MEM_ACCESS_READ_ONLY - 1;
    constexpr pi_mem_flags needs_host = PI_MEM_FLAGS_HOST_PTR_USE | PI_MEM_FLAGS_HOST_PTR_COPY;
    if (flags >= 2 * PI_MEM_FLAGS_HOST_PTR_COPY)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} have unknown bits", flags);
    if (std::popcount(flags & access) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} name more than one kind of access", flags);
    if ((flags & PI_MEM_FLAGS_HOST_PTR_USE) && (flags & ~access) != PI_MEM_FLAGS_HOST_PTR_USE)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} join HOST_PTR_USE with ALLOC or COPY", flags);
    if ((flags & needs_host) && !host)
        fail(PI_ERROR_INVALID_HOST_PTR, "host is null, but flags {:#x} ask to use or copy it",
             flags);
    if (!(flags & needs_host) && host)
        fail(PI_ERROR_INVALID_HOST_PTR, "host is given, but flags {:#x} neither use nor copy it",
             flags);
    return flags & access ? flags : flags | PI_MEM_FLAGS_ACCESS_RW;
}

void check_allocation_size(const Context &context, size_t size, pi_result code) {
    uint64_t limit = 0;
    for (const Device *device : context.devices())
        limit = std::max(limit, device->properties().max_allocation);
    if (size == 0 || size > limit)
        fail(code, "the size is {} bytes, but must be from 1 to {}", size, limit);
}

void check_partition(const Buffer &parent, pi_mem_flags flags) {
    if (parent.is_sub_buffer())
        fail(PI_ERROR_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    if (flags > PI_MEM_ACCESS_READ_ONLY || std::popcount(flags) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} must be 0 or one kind of access", flags);
}

Ref<Buffer> create_sub_buffer(Buffer &parent, pi_mem_flags flags, size_t origin, size_t size) {
    if (size == 0 || saturating_add(origin, size) > parent.size())
        fail(PI_ERROR_INVALID_BUFFER_SIZE,
             "{} bytes at origin {} are not a part of the buffer, which has {} bytes", size, origin,
             parent.size());
    return parent.partition(flags != 0 ? flags : parent.flags(), origin, size);
}

void require_usm(const Context &context, const Device *device, pi_usm_type type) {
    if (device)
        context.require_device(*device);
    const DeviceProperties &properties =
        (device ? device : context.devices().front())->properties();
    if ((type == PI_MEM_TYPE_HOST     ? properties.host_usm
         : type == PI_MEM_TYPE_DEVICE ? properties.device_usm
                                      : properties.shared_usm) == 0)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "device '{}' has no USM of this kind", properties.name);
}

void *allocate_usm(Context &context, Device *device, pi_usm_type type, size_t size,
                   pi_uint32 alignment) {
    return add_allocation(context, size, alignment,
                          [&] { return context.allocate(type, device, size, alignment); });
}

void *allocate_svm(Context &context, size_t size, pi_uint32 alignment) {
    return add_allocation(context, size, alignment,
                          [&] { return context.allocate_svm(size, alignment); });
}

Ref<Allocation> allocation_to_free(Context &context, void *pointer) {
    Ref<Allocation> allocation = context.allocations().find(pointer);
    if (!allocation || allocation->address() != pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is not the start of a live allocation of this context",
             pointer);
    if (dynamic_cast<Reservation *>(allocation.get()))
        fail(PI_ERROR_INVALID_VALUE, "{} is a reserved range, for pinionVirtualMemFree", pointer);
    return allocation;
}

void free_usm(Context &context, void *pointer) {
    if (pointer)
        context.free(*allocation_to_free(context, pointer));
}

} // namespace pinion::core
