// What the declarations in PTX say.
#pragma once

#include "gpu/kernel_list.h"

namespace pinion::cuda {

/// What follows `.target`, such as "sm_90a". Nothing if the text does not start as PTX does.
std::optional<std::string_view> ptx_target(std::string_view text);

/// The kernels and their parameters. The driver has accepted `text`, so it is well formed.
gpu::KernelList ptx_kernels(std::string_view text);

} // namespace pinion::cuda
