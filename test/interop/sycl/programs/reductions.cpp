#include "cases.h"

using namespace sycl;

CASE(sum_and_maximum_over_a_range) {
    long *sum = shared<long>(queue);
    float *most = shared<float>(queue);
    *sum = 5;
    queue
        .parallel_for(range(20011), reduction(sum, plus<>()), reduction(most, maximum<>()),
                      [=](id<1> i, auto &s, auto &m) {
                          s += i[0];
                          m.combine(i[0] % 977);
                      })
        .wait();
    CHECK(*sum == 20011L * 20010 / 2 + 5 && *most == 976);
}

CASE(into_a_buffer) {
    buffer<double> sum(1);
    queue.submit([&](handler &h) {
        h.parallel_for(range(30, 50),
                       reduction(sum, h, plus<>(), property::reduction::initialize_to_identity()),
                       [=](item<2> it, auto &s) { s += 0.5 * it[0]; });
    });
    CHECK(host_accessor(sum)[0] == 25 * 435);
}

CASE(over_an_nd_range) {
    unsigned *bits = shared<unsigned>(queue);
    queue
        .parallel_for(nd_range<1>(600, 60), reduction(bits, bit_or<>()),
                      [=](nd_item<1> it, auto &b) { b |= 1U << it.get_group(0); })
        .wait();
    CHECK(*bits == 1023);
}

struct Best {
    float value;
    int index;
};

CASE(with_an_operation_of_one_s_own) {
    Best *best = shared<Best>(queue);
    const auto better = [](Best a, Best b) { return a.value < b.value ? b : a; };
    queue
        .parallel_for(
            range(3000), reduction(best, Best{-1, -1}, better),
            [=](id<1> i, auto &b) {
                b.combine({5000.F - sycl::abs(static_cast<int>(i) - 1234), static_cast<int>(i)});
            })
        .wait();
    CHECK(best->index == 1234 && best->value == 5000);
}

CASE(of_a_span) {
    int *bins = shared<int>(queue, 4);
    queue
        .parallel_for(range(1001), reduction(span<int, 4>(bins, 4), plus<>()),
                      [=](id<1> i, auto &b) { ++b[i % 4]; })
        .wait();
    CHECK(each_is(bins, 4, [](size_t i) { return i == 0 ? 251 : 250; }));
}
