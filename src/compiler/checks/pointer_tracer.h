// The object that each pointer came from, and how far into it the pointer is.
#pragma once

#include "compiler/checks/checked_kernel.h"
#include "compiler/signature.h"

namespace pinion::compiler::checks {

/// An offset follows its pointer through arithmetic, whatever the pointer comes to point at. A
/// pointer that is read from memory starts anew, in the object that the emulator finds it in.
class PointerTracer {
public:
    /// Lists the kernel's parameters in its plan. Variables are added as they are met.
    PointerTracer(CheckedKernel &kernel, const Signature &signature);

    /// The one parameter or variable that a pointer can come from, or null.
    llvm::Value *root_of(llvm::Value *pointer);
    /// What the plan says of that root. It is valid until the next call.
    const CheckPlan::Object *object_of(llvm::Value *pointer);
    void note_write(llvm::Value *pointer);

    // Each of these gives a word.
    llvm::Value *offset_of(llvm::Value *pointer) { return trace(pointer).offset; }
    /// The address of the pointer's CheckedObject.
    llvm::Value *record_of(llvm::Value *pointer) { return trace(pointer).record; }
    /// A field of that CheckedObject. It is a constant wherever the plan has the answer.
    llvm::Value *field_of(llvm::IRBuilder<> &builder, llvm::Value *pointer, size_t field);

private:
    struct Trace {
        llvm::Value *record;
        llvm::Value *offset;
    };

    size_t index_of(llvm::Value *root);
    Trace trace(llvm::Value *pointer);
    Trace trace_root(llvm::Value *root);
    Trace trace_instruction(llvm::Instruction &pointer);
    Trace look_up(llvm::IRBuilder<> &builder, llvm::Value *pointer);

    CheckedKernel &kernel_;
    llvm::IRBuilder<> at_entry_;
    llvm::Value *records_;
    bool locates_variables_ = false;
    llvm::DenseMap<llvm::Value *, size_t> indices_;
    llvm::DenseMap<llvm::Value *, llvm::Value *> roots_;
    llvm::DenseMap<llvm::Value *, Trace> traces_;
};

} // namespace pinion::compiler::checks
