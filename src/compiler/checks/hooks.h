// Calls from a checked kernel to its CheckInterface. They stay symbolic until the last passes, so
// that the optimiser and the vectoriser know what each may do.
#pragma once

#include "formats/check_interface.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::checks {

enum class Hook : uint8_t {
    bad_access = offsetof(CheckInterface, bad_access),
    undefined = offsetof(CheckInterface, undefined),
    assertion = offsetof(CheckInterface, assertion),
    find = offsetof(CheckInterface, find),
    locate = offsetof(CheckInterface, locate),
    access = offsetof(CheckInterface, access),
    fence = offsetof(CheckInterface, fence),
    arrive = offsetof(CheckInterface, arrive),
    depart = offsetof(CheckInterface, depart),
    meet = offsetof(CheckInterface, meet),
};

/// Passes the interface first, each argument as a word, and to a report the global ID last.
llvm::CallInst *call_hook(llvm::IRBuilder<> &builder, Hook hook,
                          llvm::ArrayRef<llvm::Value *> arguments);
/// Emits the address of the interface, as a word.
llvm::Value *ask_interface(llvm::IRBuilder<> &builder);
/// Emits a load of a word that does not change during a launch, and is always safe to read.
llvm::Value *load_invariant(llvm::IRBuilder<> &builder, llvm::Value *base, size_t offset);

// For the host target, in this order. `group` has pinion_kernel_function's signature.

/// Gives the function the interface, which follows the kernel's own arguments.
void bind_interface(llvm::Function &group, size_t argument_count);
/// Makes each loop return from the function once the launch is cancelled.
void poll_cancellation(llvm::Function &group, size_t argument_count);
void define_hooks(llvm::Module &module);

} // namespace pinion::compiler::checks
