// to_global, to_local and to_private, on pointers that are flat.
#pragma once

#include "compiler/signature.h"

namespace pinion::compiler {

bool has_space_casts(const llvm::Module &module);

/// For kernels in which everything is inlined. A cast gives null if its pointer is known to come
/// from another address space, and otherwise the pointer. False if the module has no cast.
bool resolve_space_casts(llvm::Module &module, const std::vector<Signature> &kernels);

} // namespace pinion::compiler
