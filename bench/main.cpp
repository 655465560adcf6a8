// Times a plugin beside raw OpenCL calls. docs/performance.md has the method.
#include "runner.h"
#include "support/clock.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <span>
#include <thread>

namespace bench {
namespace {

constexpr char demo_source[] = {
#include "demo.cl.inc"
};

constexpr size_t count = 1 << 22;
constexpr size_t group = 256;
constexpr int order = 512;
constexpr size_t stream_length = 1000;

enum Buffer : uint8_t { a, b, output };

struct Row {
    const char *name;
    std::function<void(Runner &)> prepare;
    std::function<void(Runner &)> run;
    size_t operations = 1; // in one run
};

void launch_and_wait(Runner &runner, std::vector<size_t> global, std::vector<size_t> local) {
    runner.launch(static_cast<unsigned>(global.size()), global.data(),
                  local.empty() ? nullptr : local.data());
    runner.finish();
}

std::vector<Row> kernel_rows() {
    return {
        {"vector add", [](Runner &r) { r.use_kernel("vector_add", {a, b, output}); },
         [](Runner &r) { launch_and_wait(r, {count}, {}); }},
        {"reduction",
         [](Runner &r) {
             r.use_kernel("reduce", {a, output});
             r.set_argument(2, group * sizeof(float), nullptr);
         },
         [](Runner &r) { launch_and_wait(r, {count}, {group}); }},
        {"matrix product",
         [](Runner &r) {
             r.use_kernel("matrix_product", {a, b, output});
             r.set_argument(3, sizeof order, &order);
         },
         [](Runner &r) { launch_and_wait(r, {order, order}, {16, 16}); }},
    };
}

std::vector<Row> call_rows() {
    static constexpr size_t one = 1;
    const auto use_empty = [](Runner &r) { r.use_kernel("empty", {output}); };
    const auto copy_and_wait = [](size_t size) {
        return [size](Runner &r) {
            r.copy(a, output, size);
            r.finish();
        };
    };
    return {
        {"empty launch and wait", use_empty,
         [](Runner &r) {
             r.launch(1, &one, &one);
             r.finish();
         }},
        {"empty launch in a stream", use_empty,
         [](Runner &r) {
             for (size_t i = 0; i < stream_length; ++i)
                 r.launch(1, &one, &one);
             r.finish();
         },
         stream_length},
        {"copy 4 KiB and wait", use_empty, copy_and_wait(4096)},
        {"copy 16 MiB and wait", use_empty, copy_and_wait(count * sizeof(float))},
    };
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

// Microseconds for one operation, averaged over a burst.
double time_burst(Runner &runner, const Row &row) {
    constexpr uint64_t burst_nanoseconds = 10'000'000;
    std::this_thread::sleep_for(std::chrono::milliseconds(1)); // the other side's threads go idle
    row.run(runner);
    const uint64_t start = pinion::host_time();
    size_t runs = 0;
    for (; pinion::host_time() - start < burst_nanoseconds; ++runs)
        row.run(runner);
    return static_cast<double>(pinion::host_time() - start) / 1e3 /
           static_cast<double>(runs * row.operations);
}

void measure(const Row &row, const std::array<Runner *, 2> &sides) {
    constexpr size_t rounds = 201;
    std::array<std::vector<float>, 2> results;
    for (size_t side = 0; side < 2; ++side) {
        row.prepare(*sides[side]);
        row.run(*sides[side]);
        results[side].resize(count);
        sides[side]->read(output, results[side].data(), count * sizeof(float));
    }
    if (results[0] != results[1])
        pinion::fail(PI_ERROR_UNKNOWN, "{}: the two sides computed different results", row.name);

    std::array<std::vector<double>, 2> times;
    std::vector<double> ratios;
    for (size_t round = 0; round < rounds; ++round) {
        for (const size_t side : {round % 2, 1 - round % 2})
            times[side].push_back(time_burst(*sides[side], row));
        ratios.push_back(times[0].back() / times[1].back());
    }
    std::printf("%-26s %12.2f %12.2f %7.2f\n", row.name, median(times[0]), median(times[1]),
                median(ratios));
}

void add_buffers(Runner &runner) {
    for (const size_t modulus : {13, 11, 1}) {
        std::vector<float> values(count);
        for (size_t i = 0; i < count; ++i)
            values[i] = static_cast<float>(i * 7 % modulus);
        runner.add_buffer(values);
    }
}

void compare(const char *plugin) {
    const std::string source =
        std::string(demo_source, sizeof demo_source) + "kernel void empty(global float *x) {}";
    const std::unique_ptr<PluginRunner> ours = plugin_runner(plugin, source);
    add_buffers(*ours);
    std::vector<Row> rows = call_rows();
    std::unique_ptr<Runner> peer;
    if (std::string_view(plugin) == "opencl") {
        // Only the plugin's own cost is in question, and not where a buffer happens to lie.
        peer = opencl_runner(source, *ours);
    } else {
        peer = opencl_runner(source);
        add_buffers(*peer);
        std::ranges::move(kernel_rows(), std::back_inserter(rows));
    }
    std::printf("\n%s plugin: %s\npeer: raw calls to %s\n", plugin, ours->device_name().c_str(),
                peer->device_name().c_str());
    std::printf("%-26s %12s %12s %7s\n", "", "ours (us)", "peer (us)", "ratio");
    for (const Row &row : rows)
        measure(row, {ours.get(), peer.get()});
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    for (const char *plugin : std::span(argv + 1, argv + argc))
        bench::compare(plugin);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
