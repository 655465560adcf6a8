#include "front/cl/svm.h"

#include "core/checks/memory.h"
#include "core/checks/transfer.h"
#include "front/cl/kernel.h"
#include "front/cl/memory_flags.h"

#include <algorithm>
#include <bit>

namespace pinion::front::cl {
namespace {

void *clSVMAlloc(Context &context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    constexpr cl_svm_mem_flags fine = CL_MEM_SVM_FINE_GRAIN_BUFFER;
    check_flags(flags & kernel_access_flags, nullptr);
    const cl_svm_mem_flags grain = flags & ~kernel_access_flags;
    if (grain != 0 && grain != fine && grain != (fine | CL_MEM_SVM_ATOMICS))
        fail(PI_ERROR_INVALID_VALUE,
             "flags {:#x} have unknown bits, or ask for atomics without fine grain", flags);
    const cl_device_svm_capabilities needed =
        (flags & fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
        (flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : 0);
    for (const Device *device : context.devices())
        if (const cl_bitfield missing = needed & ~svm_capabilities(*device))
            fail(PI_ERROR_INVALID_VALUE, "device '{}' has no {}", device->properties().name,
                 missing == CL_DEVICE_SVM_ATOMICS ? "atomics with the host" : "fine-grained SVM");
    return allocate_svm(context, size, alignment);
}

using FreeFunction = void (*)(cl_command_queue, cl_uint count, void *pointers[], void *user_data);

void clEnqueueSVMFree(Queue &queue, cl_uint count, void **list, FreeFunction function,
                      void *user_data, Ordering ordering) {
    if ((count == 0) != (list == nullptr))
        fail(PI_ERROR_INVALID_VALUE, "num_svm_pointers is {}, but svm_pointers is {}", count,
             list ? "not null" : "null");
    std::vector<void *> pointers(list, list + count);
    std::vector<Ref<Allocation>> allocations;
    for (void *pointer : pointers)
        if (pointer && !function)
            allocations.push_back(allocation_to_free(queue.context(), pointer));

    const Ref<Event> event =
        queue.enqueue(PI_COMMAND_TYPE_SVM_FREE, Marker{}, {ordering.waits, true});
    // The memory lasts for as long as the marker is outstanding.
    for (const Ref<Allocation> &allocation : allocations)
        queue.context().free(*allocation);
    if (function)
        event->add_callback(PI_EVENT_COMPLETE,
                            [=, handle = handle_of(queue)](Event &, pi_int32 status) mutable {
                                if (status == PI_EVENT_COMPLETE)
                                    function(handle, count, pointers.data(), user_data);
                            });
    ordering.give(event);
}

void clEnqueueSVMMemcpy(Queue &queue, cl_bool blocking, void *target, const void *source,
                        size_t size, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_SVM_MEMCPY,
                     checked_pointer_copy(queue.context(), target, source, size), blocking);
}

void clEnqueueSVMMemFill(Queue &queue, void *pointer, NotNull<const void *> pattern,
                         size_t pattern_size, size_t size, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_SVM_MEMFILL,
                     checked_pointer_fill(queue.context(), pointer, pattern, pattern_size, size));
}

// The host reaches SVM where it is, so a map and an unmap only order commands.
void clEnqueueSVMMap(Queue &queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size,
                     Ordering ordering) {
    if (size == 0)
        fail(PI_ERROR_INVALID_VALUE, "size is 0");
    if (flags > CL_MAP_WRITE_INVALIDATE_REGION)
        fail(PI_ERROR_INVALID_VALUE,
             "flags {:#x} must be READ, WRITE, both, or WRITE_INVALIDATE_REGION alone", flags);
    place_at(pointer, "svm_ptr", queue.context(), {}, {size, 1, 1});
    ordering.enqueue(queue, PI_COMMAND_TYPE_SVM_MAP, Marker{}, blocking);
}

void clEnqueueSVMUnmap(Queue &queue, NotNull<void *> /*pointer*/, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_SVM_UNMAP, Marker{});
}

// A command has one operation, so only a single range is prefetched. Others migrate on demand.
void clEnqueueSVMMigrateMem(Queue &queue, cl_uint count, NotNull<const void **> pointers,
                            const size_t *sizes, cl_mem_migration_flags flags, Ordering ordering) {
    if (count == 0)
        fail(PI_ERROR_INVALID_VALUE, "num_svm_pointers is 0");
    Operation operation;
    for (size_t i = 0; i < count; ++i) {
        const Ref<Allocation> whole = sizes && sizes[i] != 0
                                          ? Ref<Allocation>()
                                          : queue.context().allocations().find(pointers[i]);
        operation =
            whole ? checked_migration(queue.context(), whole->address(), whole->size(), flags)
                  : checked_migration(queue.context(), pointers[i], sizes ? sizes[i] : 0, flags);
    }
    ordering.enqueue(queue, command(CL_COMMAND_SVM_MIGRATE_MEM),
                     count == 1 ? std::move(operation) : Marker{});
}

} // namespace

cl_device_svm_capabilities svm_capabilities(const Device &device) {
    const DeviceProperties &properties = device.properties();
    const bool is_fine = properties.shared_usm & PI_USM_CONCURRENT_ACCESS;
    const bool has_system = is_fine && properties.system_usm & PI_USM_CONCURRENT_ACCESS;
    const bool has_atomics = properties.shared_usm & PI_USM_CONCURRENT_ATOMIC_ACCESS;
    return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | (has_atomics ? CL_DEVICE_SVM_ATOMICS : 0) |
           (is_fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
           (has_system ? CL_DEVICE_SVM_FINE_GRAIN_SYSTEM : 0);
}

Operation checked_pointer_copy(Context &context, void *target, const void *source, size_t size) {
    const Size3 extent{size, 1, 1};
    return checked_copy({place_at(source, "src_ptr", context, {}, extent),
                         place_at(target, "dst_ptr", context, {}, extent), extent});
}

Operation checked_pointer_fill(Context &context, void *pointer, const void *pattern,
                               size_t pattern_size, size_t size) {
    if (!std::has_single_bit(pattern_size))
        fail(PI_ERROR_INVALID_VALUE, "pattern_size is {}, but must be a power of two",
             pattern_size);
    if (reinterpret_cast<uintptr_t>(pointer) % pattern_size != 0)
        fail(PI_ERROR_INVALID_VALUE, "{} is not aligned to the pattern's {} bytes", pointer,
             pattern_size);
    const Size3 extent{size, 1, 1};
    return checked_fill(place_at(pointer, "the pointer", context, {}, extent), extent, pattern,
                        pattern_size);
}

Operation checked_migration(Context &context, const void *pointer, size_t size,
                            cl_mem_migration_flags flags) {
    check_migration_flags(flags);
    Operation prefetch = checked_hint(context, {pointer, size, std::nullopt});
    return flags & CL_MIGRATE_MEM_OBJECT_HOST ? Marker{} : std::move(prefetch);
}

void set_pointer_argument(Kernel &kernel, cl_uint index, const void *pointer) {
    kernel.set_pointer(index, pointer);
}

void clSetKernelExecInfo(Kernel &kernel, cl_kernel_exec_info hint, size_t size, const void *value) {
    const bool is_list =
        hint == CL_KERNEL_EXEC_INFO_SVM_PTRS || hint == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL;
    const bool is_flag = hint == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM ||
                         (hint >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL &&
                          hint <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL);
    if (!is_list && !is_flag)
        fail(PI_ERROR_INVALID_VALUE, "{:#x} is not a cl_kernel_exec_info", hint);
    if (is_list ? size % sizeof(void *) != 0 : size != sizeof(cl_bool))
        fail(PI_ERROR_INVALID_VALUE, "param_value_size is {}, which is not that of {}", size,
             is_list ? "a list of pointers" : "a cl_bool");
    if (!value && size != 0)
        fail(PI_ERROR_INVALID_VALUE, "param_value is null");
    if (is_flag && !*static_cast<const cl_bool *>(value))
        return;
    const auto has_system_svm = [](const Device *device) {
        return svm_capabilities(*device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    };
    if (hint == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM &&
        std::ranges::none_of(kernel.context().devices(), has_system_svm))
        fail(PI_ERROR_INVALID_OPERATION, "no device of the context has fine-grained system SVM");
    kernel.allow_indirect_access();
}

void bind_svm(Table &table) {
    PINION_CL_BIND(clSVMAlloc, context, flags, size, alignment);
    table.dispatch.clSVMFree = [](cl_context context, void *pointer) {
        static constexpr Call call{"clSVMFree", "(context, svm_pointer)"};
        Entry<Api, call, free_usm>::enter(context, pointer); // its failure is only reported
    };
    PINION_CL_BIND(clEnqueueSVMFree, command_queue, num_svm_pointers, svm_pointers, pfn_free_func,
                   user_data, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueSVMMemcpy, command_queue, blocking_copy, dst_ptr, src_ptr, size,
                   PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueSVMMemFill, command_queue, svm_ptr, pattern, pattern_size, size,
                   PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueSVMMap, command_queue, blocking_map, flags, svm_ptr, size,
                   PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueSVMUnmap, command_queue, svm_ptr, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueSVMMigrateMem, command_queue, num_svm_pointers, svm_pointers, sizes,
                   flags, PINION_CL_ORDERING);
    PINION_CL_BIND_AS(clSetKernelArgSVMPointer, set_pointer_argument, kernel, arg_index, arg_value);
    PINION_CL_BIND(clSetKernelExecInfo, kernel, param_name, param_value_size, param_value);
}

} // namespace pinion::front::cl
