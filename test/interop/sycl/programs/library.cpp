// The standard library, and features of the language, in kernels.
#include "cases.h"

#include <cstring>
#include <variant>

using namespace sycl;

struct Particle {
    float3 place;
    bool is_alive;
    uint8_t kind : 3;
    double mass;
};

CASE(structs_are_copied_compared_and_cleared) {
    Particle *all = shared<Particle>(queue, 100);
    const Particle model{{1, 2, 3}, true, 5, 0.5};
    queue
        .parallel_for(100,
                      [=](id<1> i) {
                          Particle own[3];
                          std::memset(static_cast<void *>(own), 0, sizeof own);
                          own[i % 3] = model;
                          std::swap(own[0], own[1]);
                          all[i] = own[1];
                      })
        .wait();
    CHECK(each_is(std::vector<int>{all[3].kind, all[3].is_alive, all[4].kind}, 3,
                  [](size_t i) { return i == 0 ? 5 : i == 1; }));
    CHECK(all[99].place.z() == 3 && all[99].mass == 0.5);
}

static long mix_up(long n) {
    const std::variant<int, float> either = n % 2 ? std::variant<int, float>(2) : 2.5F;
    unsigned long product = 0;
    const bool overflows = __builtin_mul_overflow(n << 58, 5UL, &product);
    const unsigned bits = n * 2654435761U;
    std::array<short, 9> values{};
    std::iota(values.begin(), values.end(), n);
    int rest = 0;
    for (long k = n; k > 0; --k)
        rest += k * k * k;
    return either.index() + overflows + (bits << 5 | bits >> 27) + (bits > 9U ? bits - 9U : 0U) +
           rest + *std::max_element(values.begin(), values.end()) +
           *std::lower_bound(values.begin(), values.end(), n + 4) + std::clamp(n, 3L, 40L) +
           std::count_if(values.begin(), values.end(), [](short x) { return x % 3 == 0; }) +
           std::gcd(n, 36L);
}

CASE(algorithms_and_idioms) {
    long *out = shared<long>(queue, 200);
    queue.parallel_for(200, [=](id<1> i) { out[i] = mix_up(i); }).wait();
    CHECK(each_is(out, 200, mix_up));
}

CASE(a_large_private_array) {
    int *out = shared<int>(queue, 64);
    queue
        .parallel_for(nd_range<1>(64, 32),
                      [=](nd_item<1> it) {
                          const int id = it.get_global_id(0);
                          int sieve[2000] = {};
                          for (int k = id + 2; k < 2000; k += id + 2)
                              sieve[k] = 1;
                          group_barrier(it.get_group());
                          out[id] = std::accumulate(sieve, sieve + 2000, 0);
                      })
        .wait();
    CHECK(each_is(out, 64, [](size_t i) { return 1999 / (i + 2); }));
}
