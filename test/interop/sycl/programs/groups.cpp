#include "groups.h"

using namespace sycl;

template <class T, class Group>
static bool sums_are_right(Group g) {
    const int id = g.get_local_linear_id(), size = g.get_local_linear_range();
    const T own = id % 2, next = (id + 1) / 2;
    return (reduce_over_group(g, own, plus<T>()) == T(size / 2)) &
           (inclusive_scan_over_group(g, own, plus<T>()) == next) &
           (exclusive_scan_over_group(g, own, T(3), plus<T>()) == T(3 + id / 2)) &
           (reduce_over_group(g, T(id + 1), minimum<T>()) == T(1)) &
           (inclusive_scan_over_group(g, T(id), maximum<T>()) == T(id)) &
           (group_broadcast(g, T(id), size - 1) == T(size - 1));
}

CASE(over_a_work_group) {
    CHECK(holds_everywhere(queue, [](nd_item<2> it) {
        const group g = it.get_group();
        return sums_are_right<int>(g) & sums_are_right<double>(g) & sums_are_right<uint8_t>(g) &
               any_of_group(g, g.leader()) & !all_of_group(g, g.leader()) &
               (group_broadcast(g, it.get_local_linear_id(), id(1, 2)) == 38);
    }));
}

CASE(over_a_sub_group) {
    CHECK(holds_everywhere(queue, [](nd_item<2> it) {
        const sub_group g = it.get_sub_group();
        return sums_are_right<unsigned long>(g) & sums_are_right<float>(g) &
               sums_are_right<short>(g) & any_of_group(g, g.leader()) &
               !all_of_group(g, g.leader());
    }));
}

CASE(of_halves) {
    NEEDS(fp16);
    CHECK(holds_everywhere(queue,
                           [](nd_item<2> it) { return sums_are_right<half>(it.get_sub_group()); }));
}

struct Pair {
    double real;
    short whole;
};

CASE(shuffles) {
    CHECK(holds_everywhere(queue, [](nd_item<2> it) {
        const sub_group g = it.get_sub_group();
        const int id = g.get_local_linear_id(), size = g.get_local_linear_range();
        const long left = shift_group_left(g, long{id} << 33, 1);
        const float right = shift_group_right(g, 1.F * id, 2);
        const Pair pair = select_from_group(g, Pair{0.5 * id, short(id)}, size - 1 - id);
        const int4 four = permute_group_by_xor(g, int4(id, 1, 2, -id), 1);
        group_barrier(g);
        return (id + 1 == size || left == long{id + 1} << 33) && (id < 2 || right == id - 2) &&
               pair.whole == size - 1 - id && pair.real == 0.5 * pair.whole &&
               four.w() == -(id ^ 1);
    }));
}

CASE(joint_algorithms) {
    int *in = shared<int>(queue, 200), *out = shared<int>(queue, 202);
    std::iota(in, in + 200, 1);
    queue
        .parallel_for(nd_range<1>(48, 48),
                      [=](nd_item<1> it) {
                          const group g = it.get_group();
                          joint_inclusive_scan(g, in, in + 200, out, plus<>());
                          const int sum = joint_reduce(g, in, in + 200, plus<>());
                          const bool found = joint_any_of(it.get_sub_group(), in, in + 200,
                                                          [](int x) { return x == 77; });
                          if (g.leader())
                              out[200] = sum, out[201] = found;
                      })
        .wait();
    CHECK(each_is(out, 200, [](size_t i) { return (i + 1) * (i + 2) / 2; }));
    CHECK(out[200] == 20100 && out[201] == 1);
}

CASE(a_required_sub_group_size) {
    const auto sizes = queue.get_device().get_info<info::device::sub_group_sizes>();
    if (std::count(sizes.begin(), sizes.end(), 32) == 0)
        throw Lacks{"sub-groups of 32"};
    int *out = shared<int>(queue, 64);
    queue
        .parallel_for(nd_range<1>(64, 64),
                      [=](nd_item<1> it) [[sycl::reqd_sub_group_size(32)]] {
                          const sub_group g = it.get_sub_group();
                          out[it.get_global_id(0)] =
                              reduce_over_group(g, 1, plus<>()) + g.get_group_linear_id();
                      })
        .wait();
    CHECK(each_is(out, 64, [](size_t i) { return 32 + i / 32; }));
}
