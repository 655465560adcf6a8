// The thin layer that differs from one family of processors to the next.
#pragma once

#include "compiler/options.h"
#include "compiler/signature.h"

#include <llvm/Target/TargetMachine.h>

namespace pinion::compiler {

class Target {
public:
    virtual ~Target() = default;

    virtual llvm::TargetMachine &machine() = 0;
    /// Bitcode, from builtins/.
    virtual llvm::ArrayRef<uint8_t> builtins() const = 0;
    /// The address space of program-scope variables.
    virtual unsigned variable_space() const = 0;
    /// Whether its back end takes the scopes that calls.h names.
    virtual bool has_memory_scopes() const { return false; }
    /// Whether its kernels run in the emulator, where they can be checked and debugged.
    virtual bool is_host() const { return false; }
    /// Replaces the calls of built-in functions that it does better than their library.
    virtual void substitute_builtins(llvm::Module & /*module*/) {}

    /// Turns a lowered module, which still has its line tables, into a binary with its checksum.
    virtual std::string emit(llvm::Module &module, const std::vector<Signature> &kernels,
                             const Declarations &declarations, const Options &options) = 0;
};

/// Null if `name` is not "host" or a level of x86-64.
std::unique_ptr<Target> make_host_target(const std::string &name);
/// Null if `name` is not sm_50 or later.
std::unique_ptr<Target> make_nvidia_target(const std::string &name);
/// Null if `name` is not one of AMD's architectures. Throws for one that is out of LLVM's reach.
std::unique_ptr<Target> make_amd_target(const std::string &name);

} // namespace pinion::compiler
