// Running LLVM's passes and its back ends.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace pinion::compiler {

/// Runs a pipeline written as for `opt -passes`. `library` says which C functions the target has;
/// with none, the passes call no function that the module does not.
void run_passes(llvm::Module &module, llvm::TargetMachine &machine, llvm::StringRef pipeline,
                const llvm::TargetLibraryInfoImpl *library = nullptr);

/// The target's back end must have been initialised.
std::unique_ptr<llvm::TargetMachine>
create_machine(const std::string &triple, const std::string &cpu, const std::string &features);

std::string generate_code(llvm::Module &module, llvm::TargetMachine &machine,
                          llvm::CodeGenFileType type);

} // namespace pinion::compiler
