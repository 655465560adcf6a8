// The target layer for NVIDIA: PTX, which the driver finishes for the device at hand.
#include "compiler/calls.h"
#include "compiler/gpu/member_masks.h"
#include "compiler/gpu/nvidia_approximations.h"
#include "compiler/gpu/nvidia_atomics.h"
#include "compiler/gpu/nvidia_printing.h"
#include "compiler/gpu/nvidia_vectors.h"
#include "compiler/gpu/target.h"
#include "compiler/passes.h"
#include "formats/checksum.h"
#include "support/text.h"

#include <pinion/gpu_kernel.h>

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/TargetSelect.h>

namespace pinion::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr uint8_t nvidia_builtins[] = {
#include "nvidia-builtins.bc.inc"
};
// The architectures that LLVM knows, newest first. PTX for one also runs on every later one.
constexpr unsigned architectures[] = {90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52, 50};
// Bytes of parameters that a kernel may have: in PTX 7.8, and in PTX 8.1 from sm_70 on.
constexpr uint64_t small_parameter_space = 4352, large_parameter_space = 32764;
constexpr StringLiteral surface_prefix = "__pinion_nvvm.";

uint64_t parameter_space_of(const Function &entry) {
    const DataLayout &layout = entry.getDataLayout();
    uint64_t size = 0;
    for (const Argument &argument : entry.args()) {
        Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
        const Align alignment =
            argument.hasByValAttr() ? *argument.getParamAlign() : layout.getABITypeAlign(type);
        size = alignTo(size, alignment) + layout.getTypeAllocSize(type);
    }
    return size;
}

// A shuffle from a lane at a fixed distance has an instruction that needs no index. Past the end of
// the warp that gives the lane's own value, where the language leaves the result open.
void shuffle_relatively(Instruction &at) {
    Value *source = nullptr;
    if (!match(&at, m_Intrinsic<Intrinsic::nvvm_shfl_sync_idx_i32>(m_Value(), m_Value(),
                                                                   m_Value(source))))
        return;
    const auto own = m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_laneid>();
    const auto change = [&](Intrinsic::ID mode, int64_t distance, unsigned bound) {
        auto &call = cast<CallInst>(at);
        call.setCalledFunction(Intrinsic::getDeclaration(at.getModule(), mode));
        call.setArgOperand(2, ConstantInt::get(at.getType(), distance));
        call.setArgOperand(3, ConstantInt::get(at.getType(), bound));
    };
    const APInt *step = nullptr;
    if (match(source, m_Xor(own, m_APInt(step))))
        change(Intrinsic::nvvm_shfl_sync_bfly_i32, step->getSExtValue(), 31);
    else if (match(source, m_Add(own, m_APInt(step))) && step->isNegative())
        change(Intrinsic::nvvm_shfl_sync_up_i32, -step->getSExtValue(), 0);
    else if (match(source, m_Add(own, m_APInt(step))))
        change(Intrinsic::nvvm_shfl_sync_down_i32, step->getSExtValue(), 31);
}

// OpenCL C cannot declare the intrinsics for surfaces, which return structs. So nvidia.cl calls
// them under another prefix, with a handle, four coordinates and four words of a pixel.
void access_surface(CallInst &call, StringRef name) {
    Function *intrinsic = Intrinsic::getDeclaration(
        call.getModule(), Function::lookupIntrinsicID(format("llvm.nvvm.{}.trap", name.str())));
    const unsigned dimensions = name[name.find("d.", std::strlen("suld")) - 1] - '0';
    IRBuilder<> builder(&call);
    SmallVector<Value *> arguments{call.getArgOperand(0)};
    for (unsigned d = 0; d < dimensions; ++d)
        arguments.push_back(builder.CreateExtractElement(call.getArgOperand(1), d));
    for (unsigned word = 0; arguments.size() < intrinsic->arg_size(); ++word)
        arguments.push_back(
            builder.CreateTrunc(builder.CreateExtractElement(call.getArgOperand(2), word),
                                intrinsic->getArg(arguments.size())->getType()));

    Value *loaded = builder.CreateCall(intrinsic, arguments);
    Value *words = Constant::getNullValue(call.getType());
    if (loaded->getType()->isIntegerTy())
        words = builder.CreateInsertElement(words, builder.CreateZExt(loaded, builder.getInt32Ty()),
                                            uint64_t{0});
    for (unsigned word = 0; word < loaded->getType()->getNumContainedTypes(); ++word)
        words = builder.CreateInsertElement(words, builder.CreateExtractValue(loaded, word), word);
    replace(call, words);
}

// Every driver since CUDA 11.8 reads version 78 of PTX.
std::unique_ptr<TargetMachine> create_nvptx_machine(unsigned architecture, unsigned ptx_version) {
    return create_machine("nvptx64-nvidia-cuda", format("sm_{}", architecture),
                          format("+ptx{}", ptx_version));
}

class NvidiaTarget final : public gpu::GpuTarget {
public:
    explicit NvidiaTarget(unsigned architecture)
        : GpuTarget(create_nvptx_machine(architecture, 78)), architecture_(architecture) {}

private:
    ArrayRef<uint8_t> builtins() const override { return nvidia_builtins; }

    Value *local_id(IRBuilder<> &builder, unsigned dimension) override {
        constexpr Intrinsic::ID ids[] = {Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                         Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                         Intrinsic::nvvm_read_ptx_sreg_tid_z};
        return builder.CreateIntrinsic(ids[dimension], {}, {});
    }

    Value *group_id(IRBuilder<> &builder, unsigned dimension) override {
        constexpr Intrinsic::ID ids[] = {Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                                         Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                         Intrinsic::nvvm_read_ptx_sreg_ctaid_z};
        return builder.CreateIntrinsic(ids[dimension], {}, {});
    }

    // Dimensions 1 and 2 have at most 65535 groups.
    unsigned grid_bits(unsigned dimension) const override { return dimension == 0 ? 64 : 32; }

    Value *lane(IRBuilder<> &builder) override {
        return builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}, {});
    }

    Value *surface_descriptor(IRBuilder<> & /*builder*/, Value * /*image*/) override {
        return nullptr;
    }

    void barrier(IRBuilder<> &builder) override {
        builder.CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {});
    }

    unsigned sub_group_size() override { return 32; }

    // The lanes of a warp may have diverged, so each instruction names those that it awaits.
    Value *lane_operation(IRBuilder<> &builder, CallInst &call) override {
        Value *all = builder.getInt32(~0U);
        if (callee_of(call) == lane_barrier_function)
            return builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {}, {all}), nullptr;
        if (callee_of(call) == shuffle_function)
            return builder.CreateIntrinsic(
                Intrinsic::nvvm_shfl_sync_idx_i32, {},
                {builder.CreateTrunc(call.getArgOperand(2), builder.getInt32Ty()),
                 call.getArgOperand(0), call.getArgOperand(1), builder.getInt32(31)});
        Value *members = builder.CreateTrunc(call.getArgOperand(1), builder.getInt32Ty());
        return builder.CreateZExt(builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {},
                                                          {members, call.getArgOperand(0)}),
                                  call.getType());
    }

    std::pair<unsigned, Attribute::AttrKind> struct_passing() const override {
        return {0, Attribute::ByVal};
    }

    uint64_t max_static_local_size() const override { return 48 << 10; }

    void mark_entry(Function &entry, const Signature &signature) override {
        const uint64_t size = parameter_space_of(entry);
        const uint64_t limit = architecture_ >= 70 ? large_parameter_space : small_parameter_space;
        if (size > limit)
            fail_at(entry.front().front(),
                    format("the parameters of kernel '{}' take {} bytes, over this target's limit "
                           "of {}. An image takes {}, and the grid {}",
                           signature.name, size, limit, sizeof(pinion_gpu_image),
                           sizeof(pinion_gpu_grid)));
        has_large_parameters_ |= size > small_parameter_space;

        LLVMContext &context = entry.getContext();
        const auto annotate = [&](StringRef key, uint64_t value) {
            Metadata *const fields[] = {
                ValueAsMetadata::get(&entry), MDString::get(context, key),
                ValueAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value))};
            entry.getParent()
                ->getOrInsertNamedMetadata("nvvm.annotations")
                ->addOperand(MDNode::get(context, fields));
        };
        annotate("kernel", 1);
        for (unsigned d = 0; d < 3 && signature.required_local_size[0] != 0; ++d)
            annotate(format("reqntid{}", "xyz"[d]), signature.required_local_size.at(d));
    }

    // The cache that a surface is read through does not see the launch's own writes.
    bool may_miss_surface_writes(const Function &entry) const override {
        SmallVector<const Instruction *> loads, stores;
        for (const Instruction &instruction : instructions(entry))
            if (StringRef name = callee_of(instruction); name.consume_front(surface_prefix))
                (name.starts_with("suld") ? loads : stores).push_back(&instruction);
        return any_of(stores, [&](const Instruction *store) {
            return any_of(loads, [&](const Instruction *load) {
                return isPotentiallyReachable(store, load);
            });
        });
    }

    Value *print(IRBuilder<> &builder, ArrayRef<Value *> arguments) override {
        return gpu::call_vprintf(builder, arguments);
    }

    void legalize(Module &module) override {
        if (Function *handler = module.getFunction("__pinion_assertfail"))
            handler->setName("__assertfail");
        for (Function &function : module) {
            gpu::compute_member_masks(function, machine());
            for (Instruction &instruction : make_early_inc_range(instructions(function)))
                if (StringRef name = callee_of(instruction); name.consume_front(surface_prefix))
                    access_surface(cast<CallInst>(instruction), name);
        }
    }

    void finish(Function &function) override {
        gpu::write_ptx_atomics(function, architecture_);
        for (Instruction &instruction : instructions(function))
            shuffle_relatively(instruction);
        gpu::write_ptx_approximations(function);
    }

    std::string generate(Module &module) override {
        gpu::avoid_vector_faults(module);
        // Only a program that needs the later PTX asks for it, and so for a driver of CUDA 12.1.
        const auto writer = create_nvptx_machine(architecture_, has_large_parameters_ ? 81 : 78);
        std::string ptx = generate_code(module, *writer, CodeGenFileType::AssemblyFile);
        append_checksum_as_comment(ptx);
        return ptx;
    }

    unsigned architecture_;
    bool has_large_parameters_ = false;
};

} // namespace

std::unique_ptr<Target> make_nvidia_target(const std::string &name) {
    StringRef digits = name;
    unsigned wanted = 0;
    if (!digits.consume_front("sm_") || digits.getAsInteger(10, wanted))
        return nullptr;
    const auto *known = find_if(architectures, [&](unsigned number) { return number <= wanted; });
    if (known == std::end(architectures))
        return nullptr;
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return std::make_unique<NvidiaTarget>(*known);
}

} // namespace pinion::compiler
