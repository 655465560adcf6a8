// The C library's mathematics, in scalar and vector form.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>

namespace pinion::compiler::host {

/// Gives the __pinion_libc_ functions their real names, which a program's own symbols must give up.
/// Defines the __pinion_extended_ ones.
void bind_math_library(llvm::Module &module, const llvm::TargetLibraryInfoImpl &library);

/// Offers the vectoriser those of libmvec's functions that a processor with `features` can run.
void add_vector_functions(llvm::TargetLibraryInfoImpl &library,
                          const std::vector<std::string> &features);

/// The paths of the libraries that generated code may call.
std::vector<std::string> runtime_libraries();

} // namespace pinion::compiler::host
