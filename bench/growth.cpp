// Times operations with 10,000 and with 100,000 objects alive, on the emulator.
#include "measure.h"

#include "support/clock.h"
#include "support/error.h"

#include <pinion/pinion.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <utility>

namespace {

void check(pi_result result) {
    if (result != PI_SUCCESS)
        pinion::fail(result, "a call failed with {}", static_cast<int>(result));
}

/// Makes an object and uses it, and gives what releases it.
using Make = std::function<std::function<void()>()>;

// The median of 21 bursts, each of which replaces the thousand oldest.
double microseconds_with(size_t count, const Make &make) {
    constexpr size_t burst = 1000;
    std::vector<std::function<void()>> releases(count);
    std::ranges::generate(releases, make);
    std::vector<double> times(21);
    size_t oldest = 0;
    for (double &time : times) {
        const uint64_t start = pinion::host_time();
        for (size_t i = 0; i < burst; ++i)
            std::exchange(releases[oldest++ % count], make())();
        time = static_cast<double>(pinion::host_time() - start) / 1e3 / burst;
    }
    for (const auto &release : releases)
        release();
    return bench::median(times);
}

void compare(const char *name, const Make &make) {
    bench::measure_in_turn(name, 9, [&](size_t side) {
        return microseconds_with(side == 0 ? 100'000 : 10'000, make);
    });
}

} // namespace

int main() try {
    pinion_device *device = nullptr;
    check(pinion_open("emulator", &device));
    const pinion_device_info &info = *pinion_device_get_info(device);
    const pi_function_table &pi = *info.plugin->pi;
    pi_context context = pinion_device_get_context(device);
    pi_queue queue = pinion_device_get_queue(device);

    bench::print_heading({"100,000", "10,000"});
    compare("USM allocations", [&] {
        void *memory = nullptr;
        check(pi.piextUSMDeviceAlloc(&memory, context, info.handle, nullptr, 64, 0));
        check(pi.piextUSMEnqueueMemset(queue, memory, 0, 64, 0, nullptr, nullptr));
        return [&, memory] { check(pi.piextUSMFree(context, memory)); };
    });
    compare("managed allocations", [&] {
        pinion_memory *memory = nullptr;
        check(pinion_allocate(device, 64, nullptr, &memory));
        return [memory] { pinion_memory_release(memory); };
    });
    compare("events", [&] {
        pi_event event = nullptr;
        check(pi.piEnqueueEventsWait(queue, 0, nullptr, &event));
        return [&, event] { check(pi.piEventRelease(event)); };
    });
    size_t kernels = 0;
    compare("registered kernels", [&] {
        const std::string name = pinion::format("k{}", kernels++);
        const char *names[] = {name.c_str()};
        const pinion_code_options options{
            .size = sizeof options, .kernel_count = 1, .kernels = names};
        pinion_module *module = nullptr;
        pinion_kernel_id id = 0;
        check(pinion_register_source(nullptr, pinion::format("kernel void {}() {{}}", name).c_str(),
                                     0, &options, &module));
        check(pinion_kernel_id_find(nullptr, nullptr, name.c_str(), &id));
        return [module] { pinion_unregister(module); };
    });
    pinion_close(device);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
