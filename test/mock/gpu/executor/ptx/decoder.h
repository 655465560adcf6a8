// From the text of a kernel, and of the functions that it calls, to instructions.
#pragma once

#include "executor/ptx/outline.h"
#include "executor/ptx/thread.h"

namespace mock::ptx {

/// Throws a SyntaxError, also for an instruction that the executor does not know.
Executable decode_kernel(const Outline &outline, std::string_view name);

} // namespace mock::ptx
