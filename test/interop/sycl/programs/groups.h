#pragma once

#include "cases.h"

// Runs a function that says whether it saw the right results, in groups that are no power of two.
template <class Function>
bool holds_everywhere(sycl::queue &queue, Function function) {
    int *right = shared<int>(queue, 4 * 72);
    queue
        .parallel_for(sycl::nd_range<2>({4, 72}, {2, 36}),
                      [=](sycl::nd_item<2> it) { right[it.get_global_linear_id()] = function(it); })
        .wait();
    return each_is(right, 4 * 72, [](size_t) { return 1; });
}
