// The kernels on which CPU devices are compared, with their data.
#pragma once

#include "runner.h"

#include <variant>

namespace bench {

struct LocalBytes {
    size_t size;
};

/// The kernel takes the output, the inputs and then the values.
struct Workload {
    std::string name;   // of the kernel, and of its file
    size_t output_size; // in floats
    std::vector<std::vector<float>> inputs;
    std::vector<std::variant<int, float, LocalBytes>> values;
    std::vector<size_t> global, local;
    size_t image_width = 0; // if the inputs are images

    void prepare(CpuRunner &runner) const;
    void run(Runner &runner) const;
};

std::vector<Workload> workloads();

} // namespace bench
