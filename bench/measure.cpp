#include "measure.h"

#include "support/clock.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <thread>

namespace bench {
namespace {

void measure(const Row &row, const std::array<Runner *, 2> &sides) {
    std::array<std::vector<float>, 2> results;
    for (size_t side = 0; side < 2; ++side) {
        row.prepare(*sides[side]);
        row.run(*sides[side]);
        results[side] = output_of(*sides[side]);
    }
    if (results[0] != results[1])
        pinion::fail(PI_ERROR_UNKNOWN, "{}: the two sides computed different results", row.name);

    measure_in_turn(row.name, 201, [&](size_t side) {
        return time_burst([&] { row.run(*sides[side]); }) / static_cast<double>(row.operations);
    });
}

} // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double time_burst(const std::function<void()> &run) {
    constexpr uint64_t burst_nanoseconds = 10'000'000;
    std::this_thread::sleep_for(std::chrono::milliseconds(2)); // the other side's threads go idle
    run();
    const uint64_t start = pinion::host_time();
    size_t runs = 0;
    for (; pinion::host_time() - start < burst_nanoseconds; ++runs)
        run();
    return static_cast<double>(pinion::host_time() - start) / 1e3 / static_cast<double>(runs);
}

void print_heading(const std::vector<const char *> &sides) {
    std::printf("%26s", "");
    for (const char *side : sides)
        std::printf(" %12s", side);
    std::printf("   ratio  (times in us)\n");
}

double measure_in_turn(const char *name, size_t rounds, const std::function<double(size_t)> &time,
                       size_t sides) {
    std::vector<std::vector<double>> times(sides);
    for (size_t round = 0; round < rounds; ++round)
        for (size_t turn = round; turn < round + sides; ++turn)
            times[turn % sides].push_back(time(turn % sides));
    const std::vector<double> &best =
        *std::ranges::min_element(times.begin() + 1, times.end(), {}, median);
    std::vector<double> ratios(rounds);
    std::ranges::transform(times[0], best, ratios.begin(), std::divides());
    std::printf("%-26s", name);
    for (const std::vector<double> &side : times)
        std::printf(" %12.3f", median(side));
    std::printf(" %7.2f\n", median(ratios));
    std::fflush(stdout);
    return median(ratios);
}

void compare(const std::vector<Row> &rows, Runner &ours, Runner &peer) {
    std::printf("\nours: %s\npeer: raw calls to %s\n", ours.device_name().c_str(),
                peer.device_name().c_str());
    print_heading();
    for (const Row &row : rows)
        measure(row, {&ours, &peer});
}

} // namespace bench
