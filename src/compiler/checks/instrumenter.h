// Adding checks to a program's kernels, in two steps of lowering.
#pragma once

#include "compiler/signature.h"
#include "formats/check_plan.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Target/TargetMachine.h>

namespace pinion::compiler::checks {

class Instrumenter {
public:
    /// Whether the program needs one: a failed `assert` is reported even with no checks.
    static bool is_needed(const llvm::Module &module, Checks checks);

    /// Takes the module before the built-in functions are linked.
    Instrumenter(llvm::Module &module, Checks checks);

    /// Takes it flattened, and before any optimisation. Adds the plan's section.
    void run(const std::vector<Signature> &kernels, llvm::TargetMachine &machine);

private:
    void inline_what_is_checked(const std::vector<Signature> &kernels,
                                llvm::TargetMachine &machine);

    llvm::Module &module_;
    Checks checks_;
    llvm::StringSet<> own_functions_;
};

bool has_plan(const llvm::Module &module);

} // namespace pinion::compiler::checks
