#include "first_kernel.h"

#include "measure.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/process.h"

namespace bench {

void time_first_kernel(bool is_ours, const std::string &source) {
    constexpr size_t items = 256;
    const uint64_t start = pinion::host_time();
    const std::unique_ptr<Runner> runner =
        is_ours ? plugin_runner("emulator", source) : opencl_runner(source);
    for (int i = 0; i < 3; ++i)
        runner->add_buffer(std::vector<float>(items, 1));
    runner->use_kernel("vector_add", {0, 1, 2});
    runner->launch(1, &items, nullptr);
    float sum = 0;
    runner->read(2, &sum, sizeof sum);
    const uint64_t end = pinion::host_time();
    if (sum != 2)
        pinion::fail(PI_ERROR_UNKNOWN, "the first kernel gave {}", sum);
    std::printf("%f\n", static_cast<double>(end - start) / 1e3);
}

void compare_first_kernels() {
    const auto time_child = [](size_t side) {
        const pinion::ProcessResult child =
            pinion::run_process({std::filesystem::canonical("/proc/self/exe"), "--first-kernel",
                                 side == 0 ? "ours" : "peer"},
                                "", std::chrono::seconds(60));
        if (child.status != 0)
            pinion::fail(PI_ERROR_UNKNOWN, "the first kernel failed: {}", child.messages);
        return std::stod(child.output);
    };
    time_child(0);
    time_child(1);
    measure_in_turn("first kernel, warm cache", 21, time_child);
}

} // namespace bench
