// Where a work-item is, and how it meets the others.
#pragma once

#include "prelude.h"

// One function for each dimension, so that a target never sees a dimension that is not constant.
#define QUERY(name, outside)                    \
    PURE size_t __pinion_##name##_0(void);      \
    PURE size_t __pinion_##name##_1(void);      \
    PURE size_t __pinion_##name##_2(void);      \
    BUILTIN size_t get_##name(uint d) {         \
        return d == 0   ? __pinion_##name##_0() \
               : d == 1 ? __pinion_##name##_1() \
               : d == 2 ? __pinion_##name##_2() \
                        : outside;              \
    }

QUERY(global_id, 0)
QUERY(global_size, 1)
QUERY(global_offset, 0)
QUERY(local_id, 0)
QUERY(local_size, 1)
QUERY(group_id, 0)
QUERY(num_groups, 1)

PURE size_t __pinion_work_dim_0(void);

BUILTIN uint get_work_dim(void) {
    return __pinion_work_dim_0();
}

BUILTIN size_t get_enqueued_local_size(uint d) {
    return get_local_size(d);
}

PURE size_t __pinion_local_linear_id_0(void);

BUILTIN size_t get_local_linear_id(void) {
    return __pinion_local_linear_id_0();
}

BUILTIN size_t get_global_linear_id(void) {
    size_t id = 0;
#pragma unroll
    for (int d = 2; d >= 0; --d)
        id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    return id;
}

// Every target's barrier orders all memory. Its flags are for the check of races.
#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
void __pinion_barrier(cl_mem_fence_flags flags);
void __pinion_fence(memory_order order, memory_scope scope);

// Only the work-group can see its local memory.
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
    __pinion_fence(order, flags == CLK_LOCAL_MEM_FENCE ? memory_scope_work_group : scope);
}

// A barrier orders memory within the work-group by itself. A wider scope takes fences around it.
HELPER void fence_beyond_group(cl_mem_fence_flags flags, memory_scope scope) {
    if ((flags & ~CLK_LOCAL_MEM_FENCE) != 0 && scope >= memory_scope_device &&
        scope != memory_scope_sub_group)
        __pinion_fence(memory_order_acq_rel, scope);
}

BUILTIN void barrier(cl_mem_fence_flags flags) {
    __pinion_barrier(flags);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags) {
    __pinion_barrier(flags);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence_beyond_group(flags, scope);
    __pinion_barrier(flags);
    fence_beyond_group(flags, scope);
}

// libclc has the copies, which each work-item does its share of at once. Clang declares this one
// with a generic pointer in every version of the language.
BUILTIN void wait_group_events(int count, __attribute__((address_space(4))) event_t *events) {
    __pinion_barrier(ALL_MEMORY);
}

#define FENCE(name)                                                               \
    BUILTIN void name(cl_mem_fence_flags flags) {                                 \
        atomic_work_item_fence(flags, memory_order_seq_cst, memory_scope_device); \
    }

FENCE(mem_fence)
FENCE(read_mem_fence)
FENCE(write_mem_fence)
