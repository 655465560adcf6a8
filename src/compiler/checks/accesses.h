// The checks of each load, store, atomic and bulk copy.
#pragma once

#include "compiler/checks/pointer_tracer.h"
#include "compiler/checks/shadows.h"

#include <llvm/IR/IntrinsicInst.h>

namespace pinion::compiler::checks {

class Accesses {
public:
    /// It must be made before any check is added, since it looks at where each address goes.
    Accesses(CheckedKernel &kernel, PointerTracer &pointers, Shadows &shadows);

    /// False if the instruction is no access.
    bool check(llvm::Instruction &at);

private:
    /// One range of memory that an instruction touches.
    struct Access {
        llvm::Instruction &at;
        llvm::Value *pointer;
        llvm::Value *size;
        llvm::ConstantInt *site;
        llvm::Value *is_valid;
        llvm::Instruction *report; // of a bad access; null unless bounds are checked
    };

    void check_load(llvm::LoadInst &load);
    void check_store(llvm::StoreInst &store);
    void check_atomic(llvm::Instruction &at, llvm::Value *pointer, llvm::Value *value,
                      llvm::AtomicOrdering order);
    void check_bulk(llvm::MemIntrinsic &bulk);

    Access describe(llvm::Instruction &at, llvm::Value *pointer, llvm::Value *size, Site::Kind kind,
                    llvm::MaybeAlign alignment, uint32_t ordering = 0);
    void guard(const Access &access);
    void watch(llvm::IRBuilder<> &builder, const Access &access,
               llvm::function_ref<llvm::Value *()> value);
    llvm::Value *spill(llvm::IRBuilder<> &builder, llvm::Value *value);
    llvm::Value *has_flag(llvm::IRBuilder<> &builder, const Access &access, size_t field);

    // For the check of uninitialised memory.
    llvm::Value *defined_bits_of(llvm::IRBuilder<> &builder, const Access &access);
    llvm::Value *origin_of(llvm::IRBuilder<> &builder, const Access &access, uint64_t offset = 0);
    Shadow load_shadow(const Access &access, llvm::Type *type);
    void store_shadow(const Access &access, llvm::Value *value);
    void require_defined_fields(const Access &source, const Access &target);

    CheckedKernel &kernel_;
    PointerTracer &pointers_;
    Shadows &shadows_;
    llvm::DenseMap<llvm::Value *, llvm::AllocaInst *> private_shadows_;
    llvm::DenseMap<llvm::Type *, llvm::AllocaInst *> spills_;
};

} // namespace pinion::compiler::checks
