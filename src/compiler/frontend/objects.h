// Compiled objects: the front end's IR as bitcode, which suits every target.
#pragma once

#include "compiler/options.h"

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// Throws if the module, which the message calls `what`, is unreadable or not valid.
std::unique_ptr<llvm::Module> read_bitcode(llvm::LLVMContext &context, std::string_view bytes,
                                           const char *what);
std::string write_object(const llvm::Module &module);

/// Code is generated at the link, so an object keeps the options that bear on that. This gives the
/// module and `options` each those of the other.
void share_options(llvm::Module &module, Options &options);

/// Adds `other` to `module`, which may be null. Throws if both define a symbol.
void link_into(std::unique_ptr<llvm::Module> &module, std::unique_ptr<llvm::Module> other);

} // namespace pinion::compiler
