// Reductions, scans and broadcasts over a sub-group or a work-group.
#include "sub_group.h"

// Local memory that lowering sets aside, once for a kernel. Each use ends with a barrier.
PURE local void *__pinion_group_scratch(uint size);

#define SCRATCH(type) ((local type *)__pinion_group_scratch(MAX_SUB_GROUPS * sizeof(ulong)))

#define ADD(a, b) (a + b)
#define MUL(a, b) (a * b)
#define MIN(a, b) (b < a || a != a ? b : a)
#define MAX(a, b) (a < b || a != a ? b : a)
#define AND(a, b) (a & b)
#define OR(a, b) (a | b)
#define XOR(a, b) (a ^ b)
#define LOGICAL_AND(a, b) (a && b)
#define LOGICAL_OR(a, b) (a || b)
#define LOGICAL_XOR(a, b) (!a != !b)

// A scan reads only lower lanes, so a sub-group that is not full needs no care.
#define OF_SUB_GROUP(type, name, combine, identity)                                  \
    BUILTIN type sub_group_scan_inclusive_##name(type x) {                           \
        _Pragma("unroll") for (uint distance = 1; distance < 64; distance *= 2) {    \
            if (distance >= get_max_sub_group_size())                                \
                break;                                                               \
            const type lower = from_lane(x, OWN_LANE - distance, WHOLE);             \
            x = OWN_LANE >= distance ? combine(lower, x) : x;                        \
        }                                                                            \
        return x;                                                                    \
    }                                                                                \
    BUILTIN type sub_group_scan_exclusive_##name(type x) {                           \
        x = from_lane(sub_group_scan_inclusive_##name(x), OWN_LANE - 1, WHOLE);      \
        return OWN_LANE == 0 ? identity : x;                                         \
    }                                                                                \
    BUILTIN type sub_group_reduce_##name(type x) {                                   \
        return sub_group_broadcast(sub_group_scan_inclusive_##name(x), last_lane()); \
    }

// Over the active lanes that are `wanted`, which may be other ones for each lane.
#define OF_ACTIVE(type, function, combine, identity, wanted, ...) \
    BUILTIN type function(type x __VA_ARGS__) {                   \
        const ulong members = active_lanes();                     \
        type result = identity;                                   \
        for (ulong left = members; left != 0; left &= left - 1) { \
            const uint lane = __builtin_ctzl(left);               \
            const type next = from_lane(x, lane, members);        \
            result = wanted ? combine(result, next) : result;     \
        }                                                         \
        return result;                                            \
    }

#define OF_SOME_LANES(type, name, ...)                                                            \
    OF_ACTIVE(type, sub_group_non_uniform_reduce_##name, __VA_ARGS__, true, )                     \
    OF_ACTIVE(type, sub_group_non_uniform_scan_inclusive_##name, __VA_ARGS__, lane <= OWN_LANE, ) \
    OF_ACTIVE(type, sub_group_non_uniform_scan_exclusive_##name, __VA_ARGS__, lane < OWN_LANE, )  \
    OF_ACTIVE(type, sub_group_clustered_reduce_##name, __VA_ARGS__, (lane ^ OWN_LANE) < size, ,   \
              uint size)

// The helper gives what the first `count` sub-groups come to, from each one's inclusive scan.
#define OF_WORK_GROUP(type, name, combine, identity)                                           \
    BUILTIN HELPER type name##_of_sub_groups(type scanned, uint count) {                       \
        local type *totals = SCRATCH(type);                                                    \
        if (OWN_LANE == get_sub_group_size() - 1)                                              \
            totals[get_sub_group_id()] = scanned;                                              \
        __pinion_barrier(ALL_MEMORY);                                                          \
        if (get_local_linear_id() == 0)                                                        \
            for (uint i = 1; i < get_num_sub_groups(); ++i)                                    \
                totals[i] = combine(totals[i - 1], totals[i]);                                 \
        __pinion_barrier(ALL_MEMORY);                                                          \
        const type total = count == 0 ? identity : totals[count - 1];                          \
        __pinion_barrier(ALL_MEMORY);                                                          \
        return total;                                                                          \
    }                                                                                          \
    BUILTIN type work_group_reduce_##name(type x) {                                            \
        return name##_of_sub_groups(sub_group_scan_inclusive_##name(x), get_num_sub_groups()); \
    }                                                                                          \
    BUILTIN type work_group_scan_inclusive_##name(type x) {                                    \
        x = sub_group_scan_inclusive_##name(x);                                                \
        const type before = name##_of_sub_groups(x, get_sub_group_id());                       \
        return combine(before, x);                                                             \
    }                                                                                          \
    BUILTIN type work_group_scan_exclusive_##name(type x) {                                    \
        x = sub_group_scan_inclusive_##name(x);                                                \
        const type lower = from_lane(x, OWN_LANE - 1, WHOLE);                                  \
        const type before = name##_of_sub_groups(x, get_sub_group_id());                       \
        return OWN_LANE == 0 ? before : combine(before, lower);                                \
    }

#define COLLECTIVE(...) \
    OF_SUB_GROUP(__VA_ARGS__) OF_SOME_LANES(__VA_ARGS__) OF_WORK_GROUP(__VA_ARGS__)

#define ARITHMETIC(type, least, most) \
    COLLECTIVE(type, add, ADD, 0)     \
    COLLECTIVE(type, mul, MUL, 1)     \
    COLLECTIVE(type, min, MIN, most)  \
    COLLECTIVE(type, max, MAX, least)

ARITHMETIC(char, CHAR_MIN, CHAR_MAX)
ARITHMETIC(uchar, 0, UCHAR_MAX)
ARITHMETIC(short, SHRT_MIN, SHRT_MAX)
ARITHMETIC(ushort, 0, USHRT_MAX)
ARITHMETIC(int, INT_MIN, INT_MAX)
ARITHMETIC(uint, 0, UINT_MAX)
ARITHMETIC(long, LONG_MIN, LONG_MAX)
ARITHMETIC(ulong, 0, ULONG_MAX)
ARITHMETIC(half, -INFINITY, INFINITY)
ARITHMETIC(float, -INFINITY, INFINITY)
ARITHMETIC(double, -INFINITY, INFINITY)

#define BITWISE(type)                    \
    COLLECTIVE(type, and, AND, (type)~0) \
    COLLECTIVE(type, or, OR, 0)          \
    COLLECTIVE(type, xor, XOR, 0)

EACH_INTEGER(BITWISE)
COLLECTIVE(int, logical_and, LOGICAL_AND, 1)
COLLECTIVE(int, logical_or, LOGICAL_OR, 0)
COLLECTIVE(int, logical_xor, LOGICAL_XOR, 0)

BUILTIN int work_group_any(int vote) {
    return work_group_reduce_or(vote != 0);
}

BUILTIN int work_group_all(int vote) {
    return !work_group_any(!vote);
}

#define VECTOR_BROADCAST(type, unused)                                            \
    BUILTIN type work_group_broadcast(type value, size_t id) {                    \
        if (get_local_linear_id() == id)                                          \
            *SCRATCH(type) = value;                                               \
        __pinion_barrier(ALL_MEMORY);                                             \
        value = *SCRATCH(type);                                                   \
        __pinion_barrier(ALL_MEMORY);                                             \
        return value;                                                             \
    }                                                                             \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y) {           \
        return work_group_broadcast(value, y * get_local_size(0) + x);            \
    }                                                                             \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y, size_t z) { \
        return work_group_broadcast(value, x, z * get_local_size(1) + y);         \
    }
#define BROADCAST(type) EACH_WIDTH(VECTOR_BROADCAST, type, )

EACH_SCALAR(BROADCAST)
