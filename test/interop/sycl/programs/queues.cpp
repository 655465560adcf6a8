#include "cases.h"

#include <thread>

using namespace sycl;

CASE(host_tasks_between_kernels) {
    int *value = shared<int>(queue);
    event done;
    for (int i = 0; i < 20; ++i) {
        done = queue.single_task(done, [=] { *value += 2; });
        done = queue.submit([&](handler &h) {
            h.depends_on(done);
            h.host_task([=] { *value -= 1; });
        });
    }
    done.wait();
    CHECK(*value == 20);
}

CASE(a_host_task_with_a_buffer) {
    buffer<int> values(8);
    queue.submit([&](handler &h) { h.fill(accessor(values, h, write_only), 3); });
    queue.submit([&](handler &h) {
        h.host_task([all = accessor(values, h, read_write_host_task)] { all[2] = 5; });
    });
    queue.submit([&](handler &h) {
        h.parallel_for(8, [all = accessor(values, h)](id<1> i) { all[i] *= 2; });
    });
    CHECK(each_is(host_accessor(values), 8, [](size_t i) { return i == 2 ? 10 : 6; }));
}

CASE(in_order_with_and_without_events) {
    const property::queue::in_order in_order;
    for (const property_list &properties :
         {property_list(in_order),
          property_list(in_order, ext::oneapi::property::queue::discard_events())}) {
        sycl::queue ordered(queue.get_context(), queue.get_device(), properties);
        unsigned *value = shared<unsigned>(queue), wanted = 0, seen = 0;
        ordered.memset(value, 0, sizeof *value);
        for (unsigned i = 0; i < 300; ++i) {
            ordered.single_task([=] { *value = *value * 3 + i; });
            wanted = wanted * 3 + i;
        }
        ordered.copy(value, &seen, 1);
        ordered.wait();
        CHECK(seen == wanted);
    }
}

CASE(barriers_across_queues) {
    sycl::queue other(queue.get_context(), queue.get_device());
    int *values = shared<int>(queue, 9);
    for (int i = 0; i < 8; ++i)
        other.single_task([=] { values[i] = i; });
    queue.ext_oneapi_submit_barrier({other.ext_oneapi_submit_barrier()});
    event last = queue.single_task([=] {
        for (int i = 0; i < 8; ++i)
            values[8] += values[i];
    });
    last.wait();
    CHECK(last.get_info<info::event::command_execution_status>() ==
          info::event_command_status::complete);
    CHECK(values[8] == 28);
}

CASE(profiling) {
    sycl::queue timed(queue.get_context(), queue.get_device(), property::queue::enable_profiling());
    int *values = shared<int>(queue, 4096);
    for (const event &e : {timed.parallel_for(2048, [=](id<1> i) { values[i] = i; }),
                           timed.memset(values + 2048, 1, 64)}) {
        const uint64_t end = e.get_profiling_info<info::event_profiling::command_end>();
        const uint64_t start = e.get_profiling_info<info::event_profiling::command_start>();
        const uint64_t submitted = e.get_profiling_info<info::event_profiling::command_submit>();
        CHECK(submitted <= start && start <= end && end - start < 600'000'000'000);
    }
}

CASE(from_several_threads) {
    int *values = shared<int>(queue, 4);
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; ++t)
        threads.emplace_back([&, values, t] {
            for (int i = 0; i < 50; ++i)
                queue.single_task([values, t] { ++values[t]; }).wait();
        });
    for (std::thread &thread : threads)
        thread.join();
    CHECK(each_is(values, 4, [](size_t) { return 50; }));
}

// The runtime's own list of the standard's queries and its extensions'.
CASE(every_query_of_the_device) {
    const device d = queue.get_device();
    std::string refused;
    const auto ask = [&](const char *name, auto query) {
        try {
            query();
        } catch (const exception &error) {
            // Some are only for Intel's devices, which an aspect tells.
            if (std::string(name).rfind("ext_intel_", 0) != 0 && error.code() != errc::invalid &&
                error.code() != errc::feature_not_supported)
                refused += name + (": " + std::string(error.what())) + '\n';
        }
    };
#define __SYCL_PARAM_TRAITS_SPEC(kind, name, type, code) \
    ask(#name, [&] { d.get_info<info::kind::name>(); });
#define __SYCL_PARAM_TRAITS_SPEC_SPECIALIZED __SYCL_PARAM_TRAITS_SPEC
#include <sycl/info/device_traits.def>
#define __SYCL_ASPECT(name, number) ask(#name, [&] { d.has(aspect::name); });
#include <sycl/info/aspects.def>
    if (!refused.empty())
        throw std::runtime_error(refused);
    CHECK(d.get_info<info::device::max_compute_units>() >= 1 &&
          !d.get_platform().get_info<info::platform::name>().empty());
    CHECK(!queue.get_context().get_info<info::context::atomic_memory_order_capabilities>().empty());
    CHECK(!queue.get_context().get_info<info::context::atomic_fence_scope_capabilities>().empty());
}
