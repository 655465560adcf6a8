// Replaying a graph, as one job.
#pragma once

#include "core/scheduling/graph.h"
#include "emulator/thread_pool.h"

namespace pinion::emulator {

/// `threads` is the size of the device's pool.
core::Ref<core::Graph> make_graph(core::Context &context, core::Device &device, bool is_in_order,
                                  unsigned threads);

/// `replay` is the command's own operation, and so outlives the job.
std::unique_ptr<Job> replay_job(core::Command &command, const core::Replay &replay);

} // namespace pinion::emulator
