// Times the OpenCL plugin beside raw calls.
#include "measure.h"

int main() try {
    using namespace bench;
    const std::string source = "kernel void empty(global float *x) {}";
    const std::unique_ptr<PluginRunner> ours = plugin_runner("opencl", source);
    add_buffers(*ours);
    // Only the plugin's own cost is in question, and not where a buffer happens to lie.
    compare(call_rows(), *ours, *opencl_runner(source, *ours));
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
