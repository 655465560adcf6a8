// OpenCL C's printf, on the host.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler::host {

/// Rewrites each call, and its format, for the C library's dprintf. So one call's text comes out
/// whole, at once, and past the buffer of the application's stdout.
void lower_printf(llvm::Module &module);

} // namespace pinion::compiler::host
