// Times checked kernels beside unchecked ones, and beside Oclgrind. It takes the folder of the
// kernels, and then any rows to keep to.
#include "measure.h"
#include "support/clock.h"
#include "support/file.h"
#include "workloads.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace bench {
namespace {

// Oclgrind would take hours over the whole grids.
constexpr size_t share_of_grid = 128;

// A launch with a fault throws, so each row also shows that its kernel raises no false alarm.
std::unique_ptr<CpuRunner> prepared(const Workload &work, const std::string &source,
                                    const char *checks) {
    setenv("PINION_CHECK", checks, 1);
    std::unique_ptr<CpuRunner> runner = plugin_runner("emulator", source);
    work.prepare(*runner);
    return runner;
}

double time_once(const Workload &work, Runner &runner) {
    const uint64_t start = pinion::host_time();
    work.run(runner);
    return static_cast<double>(pinion::host_time() - start) / 1e3;
}

double time_bounds(const Workload &work, const std::string &source) {
    const std::array runners{prepared(work, source, "bounds"), prepared(work, source, "")};
    return measure_in_turn(work.name.c_str(), 11, [&](size_t side) {
        return time_burst([&] { work.run(*runners[side]); });
    });
}

// Each of Oclgrind's launches has a cost that grows with the buffers, whatever the grid. The time
// of an empty kernel is taken off its side alone, so that the smaller grid does not count against
// it.
std::optional<double> time_all(Workload work, const std::string &source) {
    if (work.name == "n_body") {
        std::printf("%-26s left out, since it crashes Oclgrind 21.10\n", work.name.c_str());
        return std::nullopt;
    }
    const pinion::File log = pinion::File::in_memory("Oclgrind's log");
    setenv("OCLGRIND_LOG", log.path().c_str(), 1);
    const size_t step = work.local.empty() ? 1 : work.local.back();
    work.global.back() = std::max(work.global.back() / share_of_grid / step, size_t{1}) * step;
    const std::unique_ptr<CpuRunner> ours = prepared(work, source, "all");
    const std::unique_ptr<CpuRunner> peer =
        opencl_runner(source + "kernel void empty() {}", "Oclgrind");
    work.prepare(*peer);
    const double with_fixed_cost = time_once(work, *peer);
    peer->use_kernel("empty", {});
    const double theirs = with_fixed_cost - time_once({.global = {1}}, *peer);
    if (!log.contents().empty()) {
        std::printf("%-26s left out, since Oclgrind fails on it or raises an alarm\n",
                    work.name.c_str());
        return std::nullopt;
    }
    return measure_in_turn(work.name.c_str(), 5, [&](size_t side) {
        return side == 0 ? theirs : time_burst([&] { work.run(*ours); });
    });
}

void run(const std::string &folder, const std::vector<std::string> &rows) {
    std::vector<Workload> all = workloads();
    std::erase_if(all, [&](const Workload &work) {
        return !rows.empty() && std::ranges::count(rows, work.name) == 0;
    });
    const auto print_table = [&](const std::vector<const char *> &sides, auto time) {
        print_heading(sides);
        double logarithms = 0;
        double count = 0;
        for (const Workload &work : all) {
            const std::string source =
                pinion::File::open(folder + "/" + work.name + ".cl").contents();
            if (const std::optional<double> ratio = time(work, source)) {
                logarithms += std::log(*ratio);
                ++count;
            }
        }
        std::printf("%-52s %7.2f\n", "geometric mean", std::exp(logarithms / count));
    };
    print_table({"bounds", "unchecked"}, time_bounds);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_UNINITIALIZED", "1", 1);
    print_table({"Oclgrind", "all checks"}, time_all);
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    bench::run(argc > 1 ? argv[1] : ".", {argv + std::min(argc, 2), argv + argc});
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_checks: %s\n", error.what());
    return 1;
}
