#include "cases.h"

using namespace sycl;

ext::oneapi::experimental::device_global<int[4]> table;
ext::oneapi::experimental::device_global<long, decltype(ext::oneapi::experimental::properties(
                                                   ext::oneapi::experimental::device_image_scope))>
    counter;

CASE(a_device_global) {
    int values[4] = {1, 2, 3, 4};
    queue.memcpy(table, values).wait();
    queue.parallel_for(4, [](id<1> i) { table[i] *= 3; }).wait();
    queue.memcpy(values, table).wait();
    CHECK(each_is(values, 4, [](size_t i) { return 3 * i + 3; }));
}

CASE(a_device_global_of_one_image) {
    long value = 41;
    queue.copy(&value, counter).wait();
    queue.single_task([] { ++counter.get(); }).wait();
    queue.copy(counter, &value).wait();
    CHECK(value == 42);
}
