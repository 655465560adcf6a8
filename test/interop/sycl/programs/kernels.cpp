#include "cases.h"

#include <array>
#include <optional>
#include <tuple>

using namespace sycl;

CASE(a_tiled_product) {
    constexpr size_t n = 32, tile = 8;
    int *a = shared<int>(queue, n * n), *c = shared<int>(queue, n * n);
    std::iota(a, a + n * n, 0);
    queue
        .submit([&](handler &h) {
            local_accessor<int, 2> left({tile, tile}, h), right({tile, tile}, h);
            h.parallel_for(nd_range<2>({n, n}, {tile, tile}), [=](nd_item<2> it) {
                const size_t y = it.get_local_id(0), x = it.get_local_id(1);
                int sum = 0;
                for (size_t start = 0; start < n; start += tile) {
                    left[y][x] = a[it.get_global_id(0) * n + start + x];
                    right[y][x] = a[(start + y) * n + it.get_global_id(1)];
                    group_barrier(it.get_group());
                    for (size_t k = 0; k < tile; ++k)
                        sum += left[y][k] * right[k][x];
                    it.barrier(access::fence_space::local_space);
                }
                c[it.get_global_linear_id()] = sum;
            });
        })
        .wait();
    CHECK(each_is(c, n * n, [&](size_t i) {
        int sum = 0;
        for (size_t k = 0; k < n; ++k)
            sum += a[i / n * n + k] * a[k * n + i % n];
        return sum;
    }));
}

CASE(hierarchical) {
    int *out = shared<int>(queue, 4 * 24);
    queue
        .submit([&](handler &h) {
            h.parallel_for_work_group(range(4), range(24), [=](group<1> g) {
                int values[24];
                int base = 100 * g.get_group_id(0);
                private_memory<int> own(g);
                g.parallel_for_work_item([&](h_item<1> it) {
                    own(it) = values[it.get_local_id(0)] = it.get_local_id(0);
                });
                base += 1;
                g.parallel_for_work_item([&](h_item<1> it) {
                    out[it.get_global_id(0)] = base + 2 * own(it) + values[23 - it.get_local_id(0)];
                });
            });
        })
        .wait();
    CHECK(each_is(out, 4 * 24, [](size_t i) { return i / 24 * 100 + 24 + i % 24; }));
}

CASE(hierarchical_with_a_logical_range) {
    int *out = shared<int>(queue, 6 * 15);
    queue
        .submit([&](handler &h) {
            h.parallel_for_work_group(range(2, 3), [=](group<2> g) {
                g.parallel_for_work_item(range(3, 5), [&](h_item<2> it) {
                    ++out[g.get_group_linear_id() * 15 + it.get_logical_local().get_linear_id()];
                });
            });
        })
        .wait();
    CHECK(each_is(out, 6 * 15, [](size_t) { return 1; }));
}

template <class T>
static void copy_asynchronously(sycl::queue &queue) {
    T *data = shared<T>(queue, 128);
    std::iota(data, data + 128, 0);
    queue
        .submit([&](handler &h) {
            local_accessor<T> tile(32, h);
            h.parallel_for(nd_range<1>(64, 32), [=](nd_item<1> it) {
                const auto near = tile.template get_multi_ptr<access::decorated::yes>();
                const auto far =
                    address_space_cast<access::address_space::global_space, access::decorated::yes>(
                        data + 64 * it.get_group(0));
                it.wait_for(it.async_work_group_copy(near, far, 32, 2));
                tile[it.get_local_id()] += 1;
                group_barrier(it.get_group());
                it.async_work_group_copy(far, near, 32).wait();
            });
        })
        .wait();
    CHECK(each_is(data, 128, [](size_t i) { return i % 64 < 32 ? i + i % 64 + 1 : i; }));
}

CASE(asynchronous_copies) {
    copy_asynchronously<float>(queue);
}

CASE(asynchronous_copies_of_halves) {
    NEEDS(fp16);
    copy_asynchronously<half>(queue);
}

CASE(local_memory_of_the_kernel_s_own) {
    int *out = shared<int>(queue, 64);
    queue
        .parallel_for(nd_range<1>(64, 16),
                      [=](nd_item<1> it) [[sycl::reqd_work_group_size(16)]] {
                          auto &values = *ext::oneapi::group_local_memory<int[16]>(it.get_group());
                          values[it.get_local_id(0)] = it.get_global_id(0);
                          group_barrier(it.get_group());
                          out[it.get_global_id(0)] = values[15 - it.get_local_id(0)];
                      })
        .wait();
    CHECK(each_is(out, 64, [](size_t i) { return i ^ 15; }));
}

CASE(casts_between_address_spaces) {
    using access::address_space, access::decorated;
    int *out = shared<int>(queue, 3);
    queue
        .submit([&](handler &h) {
            local_accessor<int> tile(1, h);
            h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1>) {
                int own = 0;
                *address_space_cast<address_space::local_space, decorated::no>(&tile[0]) = 2;
                *address_space_cast<address_space::private_space, decorated::no>(&own) = 4;
                *address_space_cast<address_space::global_space, decorated::no>(out) = 1;
                out[1] = tile[0], out[2] = own;
            });
        })
        .wait();
    CHECK(each_is(out, 3, [](size_t i) { return 1 << i; }));
}

struct Polynomial {
    std::array<long, 4> terms;
    bool negates;
    char shift;
    long *out;

    void operator()(item<1> it) const {
        long sum = shift;
        for (const long term : terms)
            sum = sum * static_cast<long>(it[0]) + term;
        out[it] = negates ? -sum : sum;
    }
};

CASE(a_functor_over_a_prime_range) {
    long *out = shared<long>(queue, 10007);
    queue.parallel_for(10007, Polynomial{{0, 3, 2, 1}, true, 0, out}).wait();
    CHECK(each_is(out, 10007, [](long x) { return -(3 * x * x + 2 * x + 1); }));
}

constexpr int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

static std::optional<std::tuple<int, int>> factors(int n) {
    for (const int prime : primes)
        if (n % prime == 0 && n > prime)
            return std::tuple(prime, n / prime);
    return std::nullopt;
}

static int digest(int n) {
    int digits[12] = {}, count = 0;
    for (unsigned rest = n * 2654435761U; rest != 0; rest /= 10)
        digits[count++] = rest % 10;
    for (int i = 1; i < count; ++i)
        for (int j = i; j > 0 && digits[j] < digits[j - 1]; --j)
            std::swap(digits[j], digits[j - 1]);
    int copy[12];
    std::memcpy(copy, digits, sizeof copy);
    switch (n % 4) {
    case 0: return copy[count / 2] + "text"[n % 5];
    case 1: return std::max(copy[3], std::min(n, 6)) + __builtin_popcount(n) + __builtin_clz(n);
    case 2: return static_cast<int>(__builtin_bswap32(n) >> 24) + std::abs(7 - n);
    default: return factors(n) ? std::get<1>(*factors(n)) : -1;
    }
}

CASE(ordinary_code) {
    int *out = shared<int>(queue, 300);
    queue.parallel_for(300, [=](id<1> i) { out[i] = digest(i); }).wait();
    CHECK(each_is(out, 300, digest));
}

CASE(a_range_that_does_not_divide_is_refused) {
    CHECK(throws(errc::nd_range,
                 [&] { queue.parallel_for(nd_range<1>(10, 4), [](nd_item<1>) {}).wait(); }));
    const size_t most = queue.get_device().get_info<info::device::max_work_group_size>();
    CHECK(throws(errc::nd_range, [&] {
        queue.parallel_for(nd_range<1>(2 * most, 2 * most), [](nd_item<1>) {}).wait();
    }));
}
