// Shadows: which bits of each value are uninitialised. The rules are those of MemorySanitizer.
#pragma once

#include "compiler/checks/checked_kernel.h"

namespace pinion::compiler::checks {

struct Shadow {
    /// Integers in the value's shape, with a bit set for each that is uninitialised. An aggregate
    /// is taken to be initialised, and has one clear bit.
    llvm::Value *bits;
    llvm::Value *origin; // an Origin, which means something only while a bit is set

    bool is_clean() const;
};

llvm::Type *shadow_type_of(llvm::Type *type);

/// Instructions must come after their operands, except for phis.
class Shadows {
public:
    explicit Shadows(CheckedKernel &kernel) : kernel_(kernel) {}

    /// A value that has been given no shadow is initialised.
    Shadow of(llvm::Value *value) const;
    void set(llvm::Value *value, Shadow shadow) { shadows_[value] = shadow; }
    /// Derives the shadow of an instruction that does not access memory.
    void propagate(llvm::Instruction &at);
    /// Completes the phis.
    void finish();

    /// Reports a fault before `use` if a bit is set, and `condition` holds or is null.
    void require_defined(const Shadow &shadow, llvm::Instruction &use, Site::Kind kind,
                         llvm::Value *condition = nullptr);

private:
    CheckedKernel &kernel_;
    llvm::DenseMap<llvm::Value *, Shadow> shadows_;
    llvm::SmallVector<llvm::PHINode *> phis_;
};

} // namespace pinion::compiler::checks
