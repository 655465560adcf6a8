// Taking SPIR's types out of a module.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// Makes every pointer, image, sampler and event a plain pointer in address space 0, and every
/// function an ordinary one. Local variables stay in their space, and other variables move to
/// `variable_space`; a GPU's back end traces pointers back to those.
void flatten(llvm::Module &module, unsigned variable_space);

} // namespace pinion::compiler
