// Times the named plugins beside raw OpenCL calls.
#include "first_kernel.h"
#include "measure.h"

#include <algorithm>
#include <span>

namespace bench {
namespace {

constexpr char demo_source[] = {
#include "demo.cl.inc"
};

std::string kernels() {
    return std::string(demo_source, sizeof demo_source) + "kernel void empty(global float *x) {}";
}

void compare_with_opencl(const char *plugin) {
    const std::string source = kernels();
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
    compare(rows, *ours, *peer);
    if (std::string_view(plugin) == "emulator")
        compare_first_kernels();
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    if (argc == 3 && std::string_view(argv[1]) == "--first-kernel") {
        bench::time_first_kernel(std::string_view(argv[2]) == "ours", bench::kernels());
        return 0;
    }
    for (const char *plugin : std::span(argv + 1, argv + argc))
        bench::compare_with_opencl(plugin);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
