// An executor of the last LLVM IR of AMD's code. The back end's own work is not run.
#pragma once

#include "executor/code.h"

namespace mock::amdgpu {

/// The IR is translated for the host when it is first needed.
std::shared_ptr<Code> load(std::string_view ir);

} // namespace mock::amdgpu
