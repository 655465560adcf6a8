// What the NVIDIA and AMD target layers share: code that keeps gpu_kernel.h's contract.
#pragma once

#include "compiler/target.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::gpu {

/// On every architecture of both vendors.
inline constexpr unsigned max_group_size = 1024;

class GpuTarget : public Target {
public:
    llvm::TargetMachine &machine() final { return *machine_; }
    unsigned variable_space() const final;
    bool has_memory_scopes() const final { return true; }
    void substitute_builtins(llvm::Module &module) final;
    std::string emit(llvm::Module &module, const std::vector<Signature> &kernels,
                     const Declarations &declarations, const Options &options) final;

    // What an entry point is made of.
    virtual llvm::Value *local_id(llvm::IRBuilder<> &builder, unsigned dimension) = 0;
    virtual llvm::Value *group_id(llvm::IRBuilder<> &builder, unsigned dimension) = 0;
    /// How many bits it takes to count a launch's threads in a dimension: 32 or 64.
    virtual unsigned grid_bits(unsigned dimension) const = 0;
    virtual llvm::Value *lane(llvm::IRBuilder<> &builder) = 0;
    /// Given a pointer to a pinion_gpu_image, builtins/surface.h's descriptor, or null for none.
    virtual llvm::Value *surface_descriptor(llvm::IRBuilder<> &builder, llvm::Value *image) = 0;
    /// Whether the kernel could read a pixel of a surface and miss its own write of it.
    virtual bool may_miss_surface_writes(const llvm::Function & /*entry*/) const { return false; }
    virtual void barrier(llvm::IRBuilder<> &builder) = 0;
    virtual unsigned sub_group_size() = 0;
    /// For a call of one of calls.h's three functions for sub-groups. Null if it gives nothing.
    virtual llvm::Value *lane_operation(llvm::IRBuilder<> &builder, llvm::CallInst &call) = 0;
    /// Where a struct parameter lies, and the attribute that says so.
    virtual std::pair<unsigned, llvm::Attribute::AttrKind> struct_passing() const = 0;
    /// The most local memory that a kernel may declare. It takes more from the dynamic part.
    virtual uint64_t max_static_local_size() const = 0;
    /// Fails the build if the target cannot launch the entry.
    virtual void mark_entry(llvm::Function &entry, const Signature &signature) = 0;

protected:
    explicit GpuTarget(std::unique_ptr<llvm::TargetMachine> machine)
        : machine_(std::move(machine)) {}

    /// As printing.h's EmitPrintf.
    virtual llvm::Value *print(llvm::IRBuilder<> &builder,
                               llvm::ArrayRef<llvm::Value *> arguments) = 0;
    /// Rewrites what is left that the back end cannot take.
    virtual void legalize(llvm::Module &module) = 0;
    /// Makes the rewrites that must wait until the function is optimised.
    virtual void finish(llvm::Function &function) = 0;
    /// Gives the binary of an optimised module, with its checksum.
    virtual std::string generate(llvm::Module &module) = 0;

private:
    std::unique_ptr<llvm::TargetMachine> machine_;
};

} // namespace pinion::compiler::gpu
