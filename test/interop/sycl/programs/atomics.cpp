#include "cases.h"

using namespace sycl;

template <class T, memory_order order = memory_order::relaxed>
using Atomic = atomic_ref<T, order, memory_scope::device>;

template <class T>
static void check_arithmetic(sycl::queue &queue) {
    T *v = shared<T>(queue, 6);
    v[1] = v[2] = 5000;
    queue
        .parallel_for(1000,
                      [=](id<1> i) {
                          Atomic<T>{v[0]} += T(2);
                          Atomic<T>(v[1]).fetch_sub(T(1));
                          Atomic<T>(v[2]).fetch_min(T(i + 3));
                          Atomic<T>(v[3]).fetch_max(T(i));
                          Atomic<T, memory_order::acq_rel> counter(v[4]);
                          for (T old = counter.load();
                               !counter.compare_exchange_weak(old, old + 3);) {
                          }
                          Atomic<T>(v[5]).exchange(T(9));
                      })
        .wait();
    CHECK(v[0] == 2000 && v[1] == 4000 && v[2] == 3 && v[3] == 999 && v[4] == 3000 && v[5] == 9);
}

CASE(of_32_bits) {
    check_arithmetic<int>(queue);
    check_arithmetic<unsigned>(queue);
    check_arithmetic<float>(queue);
}

CASE(of_64_bits) {
    NEEDS(atomic64);
    check_arithmetic<long>(queue);
    check_arithmetic<double>(queue);
}

CASE(signs_and_bits) {
    int *v = shared<int>(queue, 4);
    unsigned *most = shared<unsigned>(queue);
    v[1] = -1;
    queue
        .parallel_for(16,
                      [=](id<1> i) {
                          Atomic<int>{v[0]} |= 1 << i;
                          Atomic<int>{v[1]} &= ~(1 << i);
                          Atomic<int>{v[2]} ^= 3 << i;
                          Atomic<int>(v[3]).fetch_min(4 - static_cast<int>(i));
                          Atomic<unsigned>(*most).fetch_max(4 - static_cast<int>(i));
                      })
        .wait();
    CHECK(v[0] == 0xFFFF && v[1] == ~0xFFFF && v[2] == 0x10001 && v[3] == -11 && *most == ~0U);
}

CASE(a_pointer_hands_out_places) {
    int *places = shared<int>(queue, 500);
    int **next = shared<int *>(queue);
    *next = places;
    queue.parallel_for(500, [=](id<1> i) { *Atomic<int *>(*next).fetch_add(1) = i; }).wait();
    std::sort(places, places + 500);
    CHECK(each_is(places, 500, [](size_t i) { return i; }));
}

CASE(a_histogram_in_local_memory) {
    unsigned *totals = shared<unsigned>(queue, 8);
    queue
        .submit([&](handler &h) {
            local_accessor<unsigned> bins(8, h);
            h.parallel_for(nd_range<1>(800, 40), [=](nd_item<1> it) {
                using Local = atomic_ref<unsigned, memory_order::relaxed, memory_scope::work_group,
                                         access::address_space::local_space>;
                const size_t id = it.get_local_id(0);
                if (id < 8)
                    Local(bins[id]).store(0);
                group_barrier(it.get_group());
                ++Local(bins[it.get_global_id(0) % 8]);
                atomic_fence(memory_order::acq_rel, memory_scope::work_group);
                group_barrier(it.get_group());
                if (id < 8)
                    Atomic<unsigned>{totals[id]} += bins[id];
            });
        })
        .wait();
    CHECK(each_is(totals, 8, [](size_t) { return 100; }));
}
