// What the CUDA mock reads from PTX, cubins and fatbins. It shares no parser with the plugin.
#pragma once

#include "core.h"

namespace mock {

inline constexpr unsigned compute_capability = 86;

/// `log` is written when PTX does not compile.
Image read_cuda_image(const void *start, std::string &log);

} // namespace mock
