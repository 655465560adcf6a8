// Makes the generated kernels' text both OpenCL C and C. As C, it runs under work_items.c.
#pragma once

#ifdef __OPENCL_C_VERSION__

#define ROTATED(v) (v).yzwx
#define STORE_PAIR(a, b, index, array) vstore2((uint2)(a, b), index, array)
#define SET_EVEN(v, a, b) (v).even = (uint2)(a, b)
#define SET_ODD(v, a, b) (v).y = (a), (v).w = (b)

#else

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef uint uint4 __attribute__((vector_size(16)));

#define kernel
#define global
#define local static
#define CLK_LOCAL_MEM_FENCE 1

#define ROTATED(v) ((uint4){(v)[1], (v)[2], (v)[3], (v)[0]})
#define STORE_PAIR(a, b, index, array) ((array)[2 * (index)] = (a), (array)[2 * (index) + 1] = (b))
#define SET_EVEN(v, a, b) ((v)[0] = (a), (v)[2] = (b))
#define SET_ODD(v, a, b) ((v)[1] = (a), (v)[3] = (b))
#define sqrt __builtin_sqrtf

ulong get_global_id(uint d), get_global_size(uint d), get_global_offset(uint d);
ulong get_local_id(uint d), get_local_size(uint d), get_group_id(uint d);
void barrier(int flags);
uint work_group_reduce_add(uint value), work_group_scan_inclusive_add(uint value);

static inline uint min(uint a, uint b) {
    return a < b ? a : b;
}
static inline uint max(uint a, uint b) {
    return a < b ? b : a;
}
static inline int clamp(int a, int least, int most) {
    return a < least ? least : a > most ? most : a;
}
static inline uint rotate(uint a, uint count) {
    return ((ulong)a << 32 | a) << count % 32 >> 32;
}
static inline uint mul_hi(uint a, uint b) {
    return (ulong)a * b >> 32;
}
static inline void atomic_add(uint *sum, uint value) {
    *sum += value;
}

#endif
