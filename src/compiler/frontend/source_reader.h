// From OpenCL C to LLVM IR for SPIR, the same for every target.
#pragma once

#include "compiler/options.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

namespace pinion::compiler {

/// Prints Clang's messages on standard error, and throws if there was an error. The module has line
/// tables, so that later errors can name a line too. `included` gets the name of a header of the
/// user's, if it reads one.
std::unique_ptr<llvm::Module> parse_source(llvm::LLVMContext &context, const std::string &name,
                                           std::string_view source, const Options &options,
                                           std::string *included);

} // namespace pinion::compiler
