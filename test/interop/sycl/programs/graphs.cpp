#include "cases.h"

using namespace sycl;
namespace graphs = ext::oneapi::experimental;

// From DPC++ 2025 on, the full aspect needs updates that can change a node's kernel. OpenCL has
// none.
#if __INTEL_LLVM_COMPILER >= 20250000
constexpr aspect replays_graphs = aspect::ext_oneapi_limited_graph;
#else
constexpr aspect replays_graphs = aspect::ext_oneapi_graph;
#endif

// Without the aspect, DPC++ would submit the nodes one by one.
static auto new_graph(queue &queue, const property_list &properties = {}) {
    CHECK(queue.get_device().has(replays_graphs));
    return graphs::command_graph(queue.get_context(), queue.get_device(), properties);
}

CASE(a_diamond_of_kernels) {
    int *a = shared<int>(queue, 100), *b = shared<int>(queue, 100), *c = shared<int>(queue, 100);
    auto graph = new_graph(queue);
    const auto add = [&](auto kernel, auto... earlier) {
        graphs::node node = graph.add([&](handler &h) { h.parallel_for(range(100), kernel); });
        (graph.make_edge(earlier, node), ...);
        return node;
    };
    const auto top = add([=](id<1> i) { a[i] += i; });
    const auto left = add([=](id<1> i) { b[i] = 2 * a[i]; }, top);
    const auto right = add([=](id<1> i) { c[i] = 3 * a[i]; }, top);
    add([=](id<1> i) { a[i] = b[i] + c[i]; }, left, right);
    auto executable = graph.finalize();
    CHECK(a[1] == 0);
    for (int replay = 0; replay < 3; ++replay)
        queue.ext_oneapi_graph(executable);
    queue.wait();
    CHECK(each_is(a, 100, [](size_t i) { return 155 * i; }));
}

CASE(a_recorded_queue_with_copies_and_fills) {
    sycl::queue ordered(queue.get_context(), queue.get_device(), property::queue::in_order());
    int *values = malloc_device<int>(64, queue);
    std::vector<int> in(32), out(64);
    auto graph = new_graph(ordered);
    graph.begin_recording(ordered);
    ordered.fill(values, 5, 64);
    ordered.memset(values + 60, 0, 4 * sizeof(int));
    ordered.copy(in.data(), values, 32);
    ordered.submit([&](handler &h) {
        const local_accessor<int> tile(16, h);
        h.parallel_for(nd_range<1>(64, 16), [=](nd_item<1> item) {
            tile[item.get_local_id()] = values[item.get_global_id()];
            group_barrier(item.get_group());
            values[item.get_global_id()] = tile[15 - item.get_local_id(0)];
        });
    });
    ordered.copy(values, out.data(), 64);
    graph.end_recording();
    auto executable = graph.finalize();
    for (const int start : {100, 200}) {
        std::iota(in.begin(), in.end(), start);
        queue.ext_oneapi_graph(executable).wait();
        CHECK(each_is(out, 64, [&](int i) {
            return i < 32 ? start + (i ^ 15) : i / 4 == 12 ? 0 : 5;
        }));
    }
    free(values, queue);
}

CASE(buffers_in_a_graph) {
    buffer<int> a(40), b(40);
    std::fill_n(host_accessor(a).begin(), 40, 1);
    {
        auto graph = new_graph(queue, graphs::property::graph::assume_buffer_outlives_graph());
        graph.begin_recording(queue);
        queue.submit([&](handler &h) {
            const accessor values(a, h);
            h.parallel_for(range(40), [=](id<1> i) { values[i] += i; });
        });
        queue.submit(
            [&](handler &h) { h.copy(accessor(a, h, read_only), accessor(b, h, write_only)); });
        graph.end_recording();
        auto executable = graph.finalize();
        queue.ext_oneapi_graph(executable);
        queue.ext_oneapi_graph(executable);
        queue.wait();
    }
    CHECK(each_is(host_accessor(b), 40, [](size_t i) { return 1 + 2 * i; }));
}

CASE(a_host_task_and_a_graph_within_a_graph) {
    int *number = shared<int>(queue);
    auto inner = new_graph(queue), outer = new_graph(queue);
    inner.add([&](handler &h) { h.single_task([=] { *number = *number * 10 + 1; }); });
    auto child = inner.finalize();
    auto first = outer.add([&](handler &h) { h.ext_oneapi_graph(child); });
    auto second = outer.add([&](handler &h) { h.host_task([=] { *number = *number * 10 + 2; }); });
    auto third = outer.add([&](handler &h) { h.single_task([=] { *number = *number * 10 + 3; }); });
    outer.make_edge(first, second);
    outer.make_edge(second, third);
    auto executable = outer.finalize();
    queue.ext_oneapi_graph(executable).wait();
    queue.ext_oneapi_graph(executable).wait();
    CHECK(*number == 123123);
}
