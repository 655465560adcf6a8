#include "cases.h"

using namespace sycl;

CASE(each_kind_of_memory) {
    for (const auto kind : {usm::alloc::host, usm::alloc::device, usm::alloc::shared}) {
        int *values = aligned_alloc<int>(128, 1000, queue, kind);
        CHECK(reinterpret_cast<uintptr_t>(values) % 128 == 0);
        CHECK(get_pointer_type(values + 999, queue.get_context()) == kind);
        CHECK(get_pointer_device(values, queue.get_context()) == queue.get_device());
        std::vector<int> seen(1000);
        event done = queue.fill(values, 7, 1000);
        done = queue.memset(values, 0, 40, done);
        done = queue.parallel_for(1000, done, [=](id<1> i) { values[i] += i; });
        queue.copy(values, seen.data(), 1000, done).wait();
        CHECK(each_is(seen, 1000, [](size_t i) { return i < 10 ? i : i + 7; }));
        CHECK(get_pointer_type(seen.data(), queue.get_context()) == usm::alloc::unknown);
        free(values, queue);
    }
}

CASE(pointers_within_memory) {
    struct Node {
        Node *next;
        int value;
    };
    Node *head = nullptr;
    for (int i = 1; i <= 10; ++i)
        head = new (shared<Node>(queue)) Node{head, i};
    int *sum = shared<int>(queue);
    queue
        .single_task([=] {
            for (const Node *node = head; node; node = node->next)
                *sum += node->value;
        })
        .wait();
    CHECK(*sum == 55);
}

CASE(an_allocator_and_hints) {
    using Allocator = usm_allocator<float, usm::alloc::shared>;
    std::vector<float, Allocator> values(300, 1.5F, Allocator(queue));
    const event fetched =
        queue.prefetch(values.data(), 1200, queue.mem_advise(values.data(), 1200, 0));
    queue.parallel_for(300, fetched, [data = values.data()](id<1> i) { data[i] *= 2; }).wait();
    CHECK(each_is(values, 300, [](size_t) { return 3; }));
}

CASE(rectangles) {
    short *from = shared<short>(queue, 60), *to = shared<short>(queue, 60);
    std::iota(from, from + 60, 0);
    queue.ext_oneapi_fill2d(to, 12, short{-1}, 12, 5).wait();
    queue.ext_oneapi_copy2d(from, 10, to, 12, 4, 3).wait();
    CHECK(each_is(to, 60, [](int i) { return i % 12 < 4 && i < 36 ? i / 12 * 10 + i % 12 : -1; }));
}

CASE(nothing_to_do) {
    int *value = shared<int>(queue), *null = nullptr;
    queue.memcpy(value, value, 0).wait();
    queue.parallel_for(range(0), [=](id<1>) { *value = 1; }).wait();
    queue.single_task([=] { *value += null ? 10 : 20; }).wait();
    CHECK(*value == 20);
}
