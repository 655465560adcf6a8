// The work that is timed.
#pragma once

#include "runner.h"

#include <functional>

namespace bench {

struct Row {
    const char *name;
    std::function<void(Runner &)> prepare;
    std::function<void(Runner &)> run;
    size_t operations = 1; // in one run
};

/// The rows need these, and the kernels of kernels.cl.
void add_buffers(Runner &runner);
std::vector<float> output_of(Runner &runner);

std::vector<Row> kernel_rows();
/// Launches and copies that cost little but the calls.
std::vector<Row> call_rows();
/// One of those: many launches with no event, and one wait.
Row stream_row();
/// The same with three buffers and a large grid, for a driver that does not run them.
Row large_stream_row();

} // namespace bench
