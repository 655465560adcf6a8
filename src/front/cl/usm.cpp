// cl_intel_unified_shared_memory.
#include "core/checks/memory.h"
#include "core/checks/transfer.h"
#include "front/allocations.h"
#include "front/cl/properties.h"
#include "front/cl/svm.h"

namespace pinion::front::cl {
namespace {

// The flags are hints, and so is the other property, which is for FPGAs.
cl_mem_alloc_flags_intel read_usm_flags(const cl_mem_properties_intel *properties) {
    constexpr cl_bitfield placements =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    cl_mem_alloc_flags_intel flags = 0;
    read_properties(properties, PI_ERROR_INVALID_PROPERTY, [&](uint64_t key, uint64_t value) {
        flags = key == CL_MEM_ALLOC_FLAGS_INTEL ? value : flags;
        return key == CL_MEM_ALLOC_FLAGS_INTEL || key == CL_MEM_ALLOC_BUFFER_LOCATION_INTEL;
    });
    if (flags & ~(placements | CL_MEM_ALLOC_WRITE_COMBINED_INTEL) ||
        (flags & placements) == placements)
        fail(PI_ERROR_INVALID_PROPERTY,
             "allocation flags {:#x} have unknown bits, or two placements", flags);
    return flags;
}

template <pi_usm_type type>
void *allocate(Context &context, Device *device, const cl_mem_properties_intel *properties,
               size_t size, cl_uint alignment) {
    if (type == PI_MEM_TYPE_DEVICE && !device)
        fail(PI_ERROR_INVALID_DEVICE, "device is null");
    require_usm(context, device, type);
    const cl_mem_alloc_flags_intel flags = read_usm_flags(properties);
    void *pointer = allocate_usm(context, device, type, size, alignment);
    context.allocations().find(pointer)->creation_flags = flags;
    return pointer;
}

void *clHostMemAllocINTEL(Context &context, const cl_mem_properties_intel *properties, size_t size,
                          cl_uint alignment) {
    return allocate<PI_MEM_TYPE_HOST>(context, nullptr, properties, size, alignment);
}

void clMemBlockingFreeINTEL(Context &context, void *pointer) {
    if (!pointer)
        return;
    const Ref<Allocation> allocation = allocation_to_free(context, pointer);
    context.wait_for_users(*allocation);
    context.free(*allocation);
}

void clGetMemAllocInfoINTEL(Context &context, const void *pointer, cl_mem_info_intel query,
                            Reply reply) {
    const Ref<Allocation> found = context.allocations().find(pointer);
    if (query == CL_MEM_ALLOC_FLAGS_INTEL)
        reply.set<cl_bitfield>(found ? found->creation_flags : 0);
    else
        describe_allocation<Api>(found.get(), query, reply);
}

void clEnqueueMemFillINTEL(Queue &queue, void *pointer, NotNull<const void *> pattern,
                           size_t pattern_size, size_t size, Ordering ordering) {
    ordering.enqueue(queue, command(CL_COMMAND_MEMFILL_INTEL),
                     checked_pointer_fill(queue.context(), pointer, pattern, pattern_size, size));
}

void clEnqueueMemsetINTEL(Queue &queue, void *pointer, cl_int value, size_t size,
                          Ordering ordering) {
    const auto byte = static_cast<cl_uchar>(value);
    clEnqueueMemFillINTEL(queue, pointer, {&byte}, 1, size, ordering);
}

void clEnqueueMemcpyINTEL(Queue &queue, cl_bool blocking, void *target, const void *source,
                          size_t size, Ordering ordering) {
    ordering.enqueue(queue, command(CL_COMMAND_MEMCPY_INTEL),
                     checked_pointer_copy(queue.context(), target, source, size), blocking);
}

void clEnqueueMigrateMemINTEL(Queue &queue, const void *pointer, size_t size,
                              cl_mem_migration_flags flags, Ordering ordering) {
    ordering.enqueue(queue, command(CL_COMMAND_MIGRATEMEM_INTEL),
                     checked_migration(queue.context(), pointer, size, flags));
}

// The extension defines no advice, so any is accepted and none is followed.
void clEnqueueMemAdviseINTEL(Queue &queue, const void *pointer, size_t size,
                             cl_mem_advice_intel /*advice*/, Ordering ordering) {
    ordering.enqueue(queue, command(CL_COMMAND_MEMADVISE_INTEL),
                     checked_hint(queue.context(), {pointer, size, PI_MEM_ADVICE_UNKNOWN}));
}

} // namespace

void bind_usm(Table &table) {
    PINION_CL_EXTEND(clHostMemAllocINTEL, context, properties, size, alignment, errcode_ret);
    PINION_CL_EXTEND_AS(clDeviceMemAllocINTEL, allocate<PI_MEM_TYPE_DEVICE>, context, device,
                        properties, size, alignment, errcode_ret);
    PINION_CL_EXTEND_AS(clSharedMemAllocINTEL, allocate<PI_MEM_TYPE_SHARED>, context, device,
                        properties, size, alignment, errcode_ret);
    PINION_CL_EXTEND_AS(clMemFreeINTEL, free_usm, context, ptr);
    PINION_CL_EXTEND(clMemBlockingFreeINTEL, context, ptr);
    PINION_CL_EXTEND(clGetMemAllocInfoINTEL, context, ptr, PINION_CL_QUERY);
    PINION_CL_EXTEND_AS(clSetKernelArgMemPointerINTEL, set_pointer_argument, kernel, arg_index,
                        arg_value);
    PINION_CL_EXTEND(clEnqueueMemFillINTEL, command_queue, dst_ptr, pattern, pattern_size, size,
                     PINION_CL_ORDERING);
    PINION_CL_EXTEND(clEnqueueMemsetINTEL, command_queue, dst_ptr, value, size, PINION_CL_ORDERING);
    PINION_CL_EXTEND(clEnqueueMemcpyINTEL, command_queue, blocking, dst_ptr, src_ptr, size,
                     PINION_CL_ORDERING);
    PINION_CL_EXTEND(clEnqueueMigrateMemINTEL, command_queue, ptr, size, flags, PINION_CL_ORDERING);
    PINION_CL_EXTEND(clEnqueueMemAdviseINTEL, command_queue, ptr, size, advice, PINION_CL_ORDERING);
}

} // namespace pinion::front::cl
