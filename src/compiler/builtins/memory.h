// Functions on memory that libclc 19 lacks.
#include "prelude.h"

// A vector of three is copied as one of four.
#define COPIES(type, to, from)                                                                   \
    BUILTIN event_t async_work_group_strided_copy(to type##4 *, const from type##4 *, size_t,    \
                                                  size_t, event_t);                              \
    BUILTIN event_t async_work_group_strided_copy(to type##3 * target,                           \
                                                  const from type##3 * source, size_t count,     \
                                                  size_t stride, event_t event) {                \
        return async_work_group_strided_copy((to type##4 *)target, (const from type##4 *)source, \
                                             count, stride, event);                              \
    }                                                                                            \
    BUILTIN event_t async_work_group_copy(to type##3 * target, const from type##3 * source,      \
                                          size_t count, event_t event) {                         \
        return async_work_group_strided_copy(target, source, count, 1, event);                   \
    }
#define OF_THREE(type)          \
    COPIES(type, local, global) \
    COPIES(type, global, local) \
    BUILTIN void prefetch(const global type##3 * p, size_t count) {}

EACH_INTEGER(OF_THREE)
OF_THREE(float)
OF_THREE(double)

// Pointers do not remember their address space, so the fence is one that serves for any.
BUILTIN cl_mem_fence_flags get_fence(global void *p) {
    return CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(const global void *p) {
    return get_fence((global void *)p);
}
