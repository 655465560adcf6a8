// Times raw OpenCL calls on Pinion's emulator, beside PoCL and Intel's driver, and beside PI.
#include "measure.h"

int main() try {
    using namespace bench;
    const std::string source = "kernel void empty(global float *x) {}";
    const std::unique_ptr<Runner> runners[] = {opencl_runner(source, "Pinion emulator"),
                                               opencl_runner(source, "Portable"),
                                               opencl_runner(source, "Intel")};
    for (const std::unique_ptr<Runner> &runner : runners)
        add_buffers(*runner);
    print_heading({"ours", "PoCL", "Intel"});
    for (const Row &row : call_rows()) {
        for (const std::unique_ptr<Runner> &runner : runners)
            row.prepare(*runner);
        measure_in_turn(
            row.name, 21,
            [&](size_t side) {
                return time_burst([&] { row.run(*runners[side]); }) /
                       static_cast<double>(row.operations);
            },
            std::size(runners));
    }

    std::puts("\nThe emulator through OpenCL, with the same through PI as its peer:");
    const std::unique_ptr<Runner> through_pi = plugin_runner("emulator", source);
    const std::unique_ptr<Runner> through_opencl = opencl_runner(source, "Pinion emulator");
    add_buffers(*through_pi);
    add_buffers(*through_opencl);
    compare(call_rows(), *through_opencl, *through_pi);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
