// Times the emulator beside PoCL and Intel's CPU driver, or beside the emulator of the build folder
// that BESIDE names. It takes the folder of the kernels, and then any rows to keep to.
#include "measure.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "workloads.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace bench {
namespace {

namespace fs = std::filesystem;

const char *const other_build = std::getenv("BESIDE");
const std::vector<const char *> sides =
    other_build ? std::vector{"emulator", "other build"} : std::vector{"emulator", "PoCL", "Intel"};
using Runners = std::vector<std::unique_ptr<CpuRunner>>;

std::unique_ptr<CpuRunner> open_side(size_t side, const std::string &source) {
    if (side == 0)
        return plugin_runner("emulator", source);
    if (other_build)
        return plugin_runner((fs::path(other_build) / "libpi_emulator.so").c_str(), source);
    return opencl_runner(source, side == 1 ? "Portable" : "Intel"); // a word of the platform's name
}

std::string source_of(const fs::path &folder, const Workload &work) {
    return pinion::File::open(folder / (work.name + ".cl")).contents();
}

// Sums may be fused or not, and the elementary functions differ in their last bits.
void check_results(const Workload &work, const Runners &runners) {
    std::vector<std::vector<float>> results(sides.size());
    for (size_t side = 0; side < sides.size(); ++side) {
        work.run(*runners[side]);
        results[side].resize(work.output_size);
        runners[side]->read(0, results[side].data(), work.output_size * sizeof(float));
        const float scale = std::max(std::ranges::max(results[0]), -std::ranges::min(results[0]));
        if (scale == 0 || !std::ranges::equal(results[0], results[side], [&](float a, float b) {
                return std::abs(a - b) <= 1e-4F * scale;
            }))
            pinion::fail(PI_ERROR_UNKNOWN, "{}: {} computed other results", work.name, sides[side]);
    }
}

double time_kernel(const fs::path &folder, const Workload &work) {
    Runners runners(sides.size());
    for (size_t side = 0; side < sides.size(); ++side)
        work.prepare(*(runners[side] = open_side(side, source_of(folder, work))));
    check_results(work, runners);
    return measure_in_turn(
        work.name.c_str(), 21,
        [&](size_t side) { return time_burst([&] { work.run(*runners[side]); }); }, sides.size());
}

void time_launches() {
    Runners runners(sides.size());
    const Workload empty{"empty", 1, {}, {}, {1}, {1}};
    for (size_t side = 0; side < sides.size(); ++side)
        empty.prepare(*(runners[side] = open_side(side, "kernel void empty(global float *x) {}")));
    measure_in_turn(
        "empty launch and wait", 51,
        [&](size_t side) { return time_burst([&] { empty.run(*runners[side]); }); }, sides.size());
    constexpr int stream_length = 10'000;
    measure_in_turn(
        "launch with an event", 21,
        [&](size_t side) {
            return time_burst([&] {
                       for (int i = 0; i < stream_length; ++i)
                           runners[side]->launch_with_event();
                       runners[side]->finish();
                   }) /
                   stream_length;
        },
        sides.size());
}

// Each kernel reads what the one before it wrote.
void time_graphs() {
    constexpr size_t kernels = 100;
    constexpr size_t items = 256;
    const Workload count{"count", items, {}, {}, {items}, {}};
    const char *source =
        "kernel void count(global float *x) {"
        "    x[get_global_id(0)] = x[get_global_id(0)] < 999 ? x[get_global_id(0)] + 1 : 0; }";
    Runners runners(sides.size());
    const auto replay = [&](size_t side) {
        runners[side]->replay();
        runners[side]->finish();
    };
    const auto enqueue = [&] {
        for (size_t i = 0; i < kernels; ++i)
            runners[0]->launch(1, &items, nullptr);
        runners[0]->finish();
    };
    for (size_t side = 0; side < sides.size(); ++side) {
        count.prepare(*(runners[side] = open_side(side, source)));
        runners[side]->record_chain(kernels, items);
        replay(side);
        std::vector<float> counts(items);
        runners[side]->read(0, counts.data(), items * sizeof(float));
        if (counts != std::vector<float>(items, kernels))
            pinion::fail(PI_ERROR_UNKNOWN, "a replay on {} computed other results", sides[side]);
    }
    measure_in_turn(
        "replay of 100 kernels", 51, [&](size_t side) { return time_burst([&] { replay(side); }); },
        sides.size());
    print_heading({"replayed", "enqueued"});
    measure_in_turn("100 kernels", 51, [&](size_t side) {
        return side == 0 ? time_burst([&] { replay(0); }) : time_burst(enqueue);
    });
}

// In a process of its own, from before the library is opened. The data is not counted.
void print_first_launch(const fs::path &folder, Workload work, size_t side) {
    const std::string source = source_of(folder, work);
    const uint64_t start = pinion::host_time();
    const std::unique_ptr<CpuRunner> runner = open_side(side, source);
    const uint64_t built = pinion::host_time();
    work.prepare(*runner);
    if (!work.local.empty())
        work.global = work.local;
    else
        work.global.assign(work.global.size(), 16);
    const uint64_t prepared = pinion::host_time();
    work.run(*runner);
    std::printf("%f\n", static_cast<double>(pinion::host_time() - prepared + built - start) / 1e3);
}

void time_first_launch(const fs::path &folder, const std::string &kernel, bool is_cold) {
    const fs::path caches = fs::temp_directory_path() / pinion::format("pinion-bench-{}", getpid());
    const auto time_child = [&](size_t side) {
        if (is_cold)
            fs::remove_all(caches);
        const pinion::ProcessResult child = pinion::run_process(
            {"/usr/bin/env", "PINION_CACHE_DIR=" + caches.native(),
             "POCL_CACHE_DIR=" + caches.native(), fs::canonical("/proc/self/exe"), folder,
             "--first", kernel, std::to_string(side)},
            "", std::chrono::seconds(60));
        if (child.status != 0)
            pinion::fail(PI_ERROR_UNKNOWN, "the first launch failed: {}", child.messages);
        return std::stod(child.output);
    };
    measure_in_turn(pinion::format("{} {}", is_cold ? "cold" : "warm", kernel).c_str(), 7,
                    time_child, sides.size());
    fs::remove_all(caches);
}

void run(const fs::path &folder, const std::vector<std::string> &words) {
    const std::vector<Workload> all = workloads();
    if (words.size() == 3 && words[0] == "--first")
        return print_first_launch(folder, *std::ranges::find(all, words[1], &Workload::name),
                                  std::stoul(words[2]));
    const auto is_wanted = [&](const std::string &row) {
        return words.empty() || words[0] == "emulator" || std::ranges::count(words, row) != 0;
    };
    print_heading(sides);
    double logarithms = 0;
    double count = 0;
    for (const Workload &work : all) {
        if (is_wanted(work.name)) {
            logarithms += std::log(time_kernel(folder, work));
            ++count;
        }
    }
    std::printf("%-65s %7.2f\n", "geometric mean", std::exp(logarithms / std::max(count, 1.)));
    if (is_wanted("launches"))
        time_launches();
    if (is_wanted("builds")) {
        for (const char *kernel : {"saxpy", "tiled_product", "black_scholes", "image_filter"})
            time_first_launch(folder, kernel, true);
        time_first_launch(folder, "saxpy", false);
    }
    if (is_wanted("graphs"))
        time_graphs();
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    if (argc < 2)
        pinion::fail(PI_ERROR_INVALID_VALUE, "give the folder of the kernels");
    bench::run(argv[1], {argv + 2, argv + argc});
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_cpu: %s\n", error.what());
    return 1;
}
