// Group functions for which SPIR-V needs an extension.
#include "groups.h"

using namespace sycl;

template <class Group>
static bool logic_is_right(Group g) {
    const unsigned id = g.get_local_linear_id();
    return any_of_group(g, id == 1) & !all_of_group(g, id != 1) & none_of_group(g, id > 99) &
           (reduce_over_group(g, 1U << id % 4, bit_or<>()) == 15) &
           (reduce_over_group(g, id < 3 ? 2 : 1, multiplies<>()) == 8) &
           (reduce_over_group(g, id < 3 ? id : 0, bit_xor<>()) == 3);
}

CASE(products_and_bits) {
    CHECK(holds_everywhere(queue, [](nd_item<2> it) {
        return logic_is_right(it.get_group()) & logic_is_right(it.get_sub_group());
    }));
}

CASE(masks) {
    NEEDS(ext_oneapi_ballot_group);
    CHECK(holds_everywhere(queue, [](nd_item<2> it) {
        const sub_group g = it.get_sub_group();
        const unsigned id = g.get_local_linear_id(), size = g.get_local_linear_range();
        const auto odd = ext::oneapi::group_ballot(g, id % 2);
        const auto half = ext::oneapi::experimental::get_ballot_group(g, id % 2);
        return !reduce_over_group(g, id != 2, logical_and<>()) && odd.count() == size / 2 &&
               odd.find_low() == 1 && reduce_over_group(half, 1U, plus<>()) == size / 2;
    }));
}

CASE(loads_and_stores_of_blocks) {
    using access::address_space, access::decorated;
    int *data = shared<int>(queue, 256);
    std::iota(data, data + 256, 0);
    queue
        .parallel_for(nd_range<1>(128, 64),
                      [=](nd_item<1> it) {
                          const sub_group g = it.get_sub_group();
                          const auto start =
                              address_space_cast<address_space::global_space, decorated::yes>(
                                  data + 2 * (it.get_global_id(0) - g.get_local_linear_id()));
                          g.store<2>(start, g.load<2>(start) + int2(0, 1000));
                      })
        .wait();
    CHECK(std::accumulate(data, data + 256, 0) == 255 * 128 + 128000 && data[0] == 0 &&
          data[255] == 1255);
}
