// Sub-groups: the lanes of a vector on the host, and a warp or a wave on a GPU.
#pragma once

#include "arithmetic.h"
#include "work_item.h"

PURE size_t __pinion_sub_group_id_0(void);
PURE size_t __pinion_sub_group_lane_0(void);
PURE size_t __pinion_sub_group_size_0(void);

// `members` has a bit for each lane that makes the call, or is one of these two.
#define WHOLE ULONG_MAX // the language demands that all of the sub-group's do
#define WHICHEVER 0     // the target works out which do
uint __pinion_shuffle(uint value, uint lane, ulong members);
ulong __pinion_ballot(bool vote, ulong members);
void __pinion_lane_barrier(void);

HELPER uint group_size(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

BUILTIN uint get_sub_group_id(void) {
    return __pinion_sub_group_id_0();
}

BUILTIN uint get_sub_group_local_id(void) {
    return __pinion_sub_group_lane_0();
}

BUILTIN uint get_max_sub_group_size(void) {
    return __pinion_sub_group_size_0();
}

BUILTIN uint get_sub_group_size(void) {
    return min(get_max_sub_group_size(),
               group_size() - get_sub_group_id() * get_max_sub_group_size());
}

BUILTIN uint get_num_sub_groups(void) {
    return (group_size() + get_max_sub_group_size() - 1) / get_max_sub_group_size();
}

BUILTIN uint get_enqueued_num_sub_groups(void) {
    return get_num_sub_groups();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
    __pinion_lane_barrier();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence_beyond_group(flags, scope);
    __pinion_lane_barrier();
    fence_beyond_group(flags, scope);
}

HELPER ulong all_lanes(void) {
    return ULONG_MAX >> (64 - get_sub_group_size());
}

HELPER ulong active_lanes(void) {
    return __pinion_ballot(true, WHICHEVER);
}

HELPER uint last_lane(void) {
    return 63 - __builtin_clzl(__pinion_ballot(true, WHOLE));
}

#define FROM_LANE(type, unused)                                                      \
    BUILTIN HELPER type from_lane(type value, uint lane, ulong members) {            \
        union {                                                                      \
            uint words[(sizeof(type) + 3) / 4];                                      \
            type value;                                                              \
        } both = {};                                                                 \
        both.value = value;                                                          \
        _Pragma("unroll") for (uint i = 0; i < sizeof both / 4; ++i) both.words[i] = \
            __pinion_shuffle(both.words[i], lane, members);                          \
        return both.value;                                                           \
    }

#define SHUFFLE(type, name, lane, members)      \
    BUILTIN type name(type value, uint n) {     \
        return from_lane(value, lane, members); \
    }

// Intel's relative shuffles go on into a second value.
#define SHUFFLE_OF_TWO(type, name, lane, is_second)                      \
    BUILTIN type name(type first, type second, uint n) {                 \
        const int size = get_max_sub_group_size(), at = lane;            \
        const type low = from_lane(first, at & (size - 1), WHICHEVER);   \
        const type high = from_lane(second, at & (size - 1), WHICHEVER); \
        return is_second ? high : low;                                   \
    }

#define OWN_LANE get_sub_group_local_id()

#define VECTOR_SHUFFLES(type, unused)                                            \
    FROM_LANE(type, )                                                            \
    SHUFFLE(type, sub_group_broadcast, n, WHOLE)                                 \
    SHUFFLE(type, sub_group_non_uniform_broadcast, n, WHICHEVER)                 \
    SHUFFLE(type, intel_sub_group_shuffle, n, WHICHEVER)                         \
    SHUFFLE(type, intel_sub_group_shuffle_xor, OWN_LANE ^ n, WHICHEVER)          \
    SHUFFLE_OF_TWO(type, intel_sub_group_shuffle_down, OWN_LANE + n, at >= size) \
    SHUFFLE_OF_TWO(type, intel_sub_group_shuffle_up, OWN_LANE - n, at >= 0)

#define SHUFFLES(type)                                                                     \
    EACH_WIDTH(VECTOR_SHUFFLES, type, )                                                    \
    SHUFFLE(type, sub_group_shuffle, n, WHICHEVER)                                         \
    SHUFFLE(type, sub_group_shuffle_xor, OWN_LANE ^ n, WHICHEVER)                          \
    SHUFFLE(type, sub_group_shuffle_up, OWN_LANE - n, WHICHEVER)                           \
    SHUFFLE(type, sub_group_shuffle_down, OWN_LANE + n, WHICHEVER)                         \
    BUILTIN type sub_group_broadcast_first(type value) {                                   \
        const ulong members = active_lanes();                                              \
        return from_lane(value, __builtin_ctzl(members), members);                         \
    }                                                                                      \
    BUILTIN int sub_group_non_uniform_all_equal(type value) {                              \
        return __pinion_ballot(value != sub_group_broadcast_first(value), WHICHEVER) == 0; \
    }

EACH_SCALAR(SHUFFLES)

// Intel's blocks, in which each lane has every sub-group-size-th element.
#define BLOCK(n, type, suffix, space)                                                   \
    BUILTIN type##n intel_sub_group_block_read##suffix##n(const space type *p) {        \
        type##n value;                                                                  \
        for (uint i = 0; i < vec_step(value); ++i)                                      \
            ((type *)&value)[i] = p[OWN_LANE + i * get_max_sub_group_size()];           \
        return value;                                                                   \
    }                                                                                   \
    BUILTIN void intel_sub_group_block_write##suffix##n(space type *p, type##n value) { \
        for (uint i = 0; i < vec_step(value); ++i)                                      \
            p[OWN_LANE + i * get_max_sub_group_size()] = ((type *)&value)[i];           \
    }
#define BLOCKS_IN(...)   \
    BLOCK(, __VA_ARGS__) \
    BLOCK(2, __VA_ARGS__) BLOCK(4, __VA_ARGS__) BLOCK(8, __VA_ARGS__) BLOCK(16, __VA_ARGS__)
#define BLOCKS(type, suffix) BLOCKS_IN(type, suffix, global) BLOCKS_IN(type, suffix, local)

BLOCKS(uchar, _uc)
BLOCKS(ushort, _us)
BLOCKS(uint, )
BLOCKS(uint, _ui)
BLOCKS(ulong, _ul)

BUILTIN int sub_group_any(int vote) {
    return __pinion_ballot(vote, WHOLE) != 0;
}

BUILTIN int sub_group_all(int vote) {
    return !sub_group_any(!vote);
}

BUILTIN int sub_group_non_uniform_any(int vote) {
    return __pinion_ballot(vote, WHICHEVER) != 0;
}

BUILTIN int sub_group_non_uniform_all(int vote) {
    return !sub_group_non_uniform_any(!vote);
}

BUILTIN int sub_group_elect(void) {
    return OWN_LANE == __builtin_ctzl(active_lanes());
}

HELPER uint4 as_ballot(ulong lanes) {
    return (uint4)(as_uint2(lanes), 0, 0);
}

HELPER ulong lanes_of(uint4 ballot) {
    return as_ulong(ballot.lo) & all_lanes();
}

HELPER ulong own_bit(void) {
    return 1UL << OWN_LANE;
}

BUILTIN uint4 sub_group_ballot(int vote) {
    return as_ballot(__pinion_ballot(vote, WHICHEVER));
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) {
    return lanes_of(ballot) >> lane & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
    return sub_group_ballot_bit_extract(ballot, OWN_LANE);
}

#define OF_BALLOT(name, result)                          \
    BUILTIN uint sub_group_ballot_##name(uint4 ballot) { \
        const ulong lanes = lanes_of(ballot);            \
        return result;                                   \
    }

OF_BALLOT(bit_count, __builtin_popcountl(lanes))
OF_BALLOT(inclusive_scan, __builtin_popcountl(lanes & (2 * own_bit() - 1)))
OF_BALLOT(exclusive_scan, __builtin_popcountl(lanes &(own_bit() - 1)))
OF_BALLOT(find_lsb, __builtin_ctzl(lanes | 1UL << 63))
OF_BALLOT(find_msb, 63 - __builtin_clzl(lanes | 1))

#define LANE_MASK(relation, lanes)                        \
    BUILTIN uint4 get_sub_group_##relation##_mask(void) { \
        return as_ballot((lanes) & all_lanes());          \
    }

LANE_MASK(eq, own_bit())
LANE_MASK(lt, own_bit() - 1)
LANE_MASK(le, 2 * own_bit() - 1)
LANE_MASK(gt, ~(2 * own_bit() - 1))
LANE_MASK(ge, ~(own_bit() - 1))
