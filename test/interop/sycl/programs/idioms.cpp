// Plain code that the optimiser turns into the less usual parts of SPIR-V.
#include "cases.h"

#include <sycl/ext/oneapi/experimental/prefetch.hpp>

#include <cstring>

using namespace sycl;

template <class Function>
static void compare(sycl::queue &queue, Function function) {
    long *out = shared<long>(queue, 100);
    queue.parallel_for(100, [=](id<1> i) { out[i] = function(i[0]); }).wait();
    CHECK(each_is(out, 100, function));
}

CASE(tests_for_overflow) {
    compare(queue, [](size_t i) {
        const unsigned a = i * 2654435761U;
        unsigned sum = 0, difference = 0;
        int whole = 0;
        const int flags = __builtin_add_overflow(a, 1U << 31, &sum) |
                          __builtin_sub_overflow(a, 1U << 30, &difference) << 1 |
                          __builtin_add_overflow(static_cast<int>(a), 1 << 30, &whole) << 2;
        return 8L * (sum ^ difference ^ whole) + flags;
    });
}

CASE(bits_in_another_order) {
    compare(queue, [](size_t i) {
        const unsigned long a = i * 0x9E3779B97F4A7C15UL;
        const auto low = static_cast<unsigned>(a);
        return static_cast<long>(__builtin_bswap64(a) ^ __builtin_bitreverse32(low) ^
                                 (a << 13 | a >> 51) ^ (low << (i & 31) | low >> (-i & 31)));
    });
}

// It becomes a formula in integers of 65 bits.
CASE(a_sum_of_squares) {
    compare(queue, [](size_t i) {
        long sum = 0;
        for (long k = 0; k < static_cast<long>(i) * 100; ++k)
            sum += k * k;
        return sum;
    });
}

CASE(bytes_of_any_length_are_set_and_moved) {
    compare(queue, [](size_t i) {
        char bytes[256];
        std::iota(bytes, bytes + 256, 0);
        std::memset(bytes + 3, static_cast<int>(i), i);
        std::memcpy(bytes + 128, bytes + 1, i);
        __builtin_memmove(bytes + 1, bytes, i);
        long digest = 0;
        for (const char byte : bytes)
            digest = (digest * 31 + byte) % 1000003;
        return digest;
    });
}

CASE(hints_for_caches) {
    namespace experimental = ext::oneapi::experimental;
    int *out = shared<int>(queue, 64);
    queue
        .parallel_for(64,
                      [=](id<1> i) {
                          experimental::prefetch(
                              out + i, experimental::properties{experimental::prefetch_hint_L1});
                          out[i] = 1;
                      })
        .wait();
    CHECK(each_is(out, 64, [](size_t) { return 1; }));
}

CASE(formats_of_c) {
    queue
        .single_task(
            [] { ext::oneapi::experimental::printf("sizes %zu %*d\n", sizeof(int), 3, 7); })
        .wait();
}
