// From SPIR-V to the IR that the front end makes of OpenCL C, through the llvm-spirv program.
#pragma once

#include "compiler/options.h"

#include <llvm/IR/Module.h>

namespace pinion::compiler {

std::unique_ptr<llvm::Module> translate_spirv(llvm::LLVMContext &context, std::string_view bytes,
                                              const Options &options);

} // namespace pinion::compiler
