// Keeping the faults of private variables from being optimised away before they are checked.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler::checks {

/// Starts each variable of the function with the contents of a marker, which is a declared global
/// that stands for uninitialised memory. The mark survives when the variable becomes a register.
void mark_uninitialized(llvm::Function &function);
bool is_marker(const llvm::Value &value);
/// The name that a variable or its marker has in the source.
std::string source_name_of(const llvm::Value &variable);

/// Stops SROA from taking apart the variables whose accesses are still to be checked. It would
/// drop one that is out of bounds, and turn the copy of a struct into stores of its padding.
void pin_variables(llvm::Function &kernel);
void unpin_variables(llvm::Function &kernel);

} // namespace pinion::compiler::checks
