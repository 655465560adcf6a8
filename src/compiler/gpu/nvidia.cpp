// The target layer for NVIDIA: PTX, which the driver finishes for the device at hand.
#include "compiler/calls.h"
#include "compiler/gpu/target.h"
#include "compiler/passes.h"
#include "support/seal.h"
#include "support/text.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/TargetSelect.h>

#include <numbers>

namespace pinion::compiler {
namespace {

using namespace llvm;

constexpr uint8_t nvidia_builtins[] = {
#include "nvidia-builtins.bc.inc"
};
// Those that LLVM knows, newest first. PTX for one also runs on every later one.
constexpr unsigned architectures[] = {90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52, 50};

// The native_ functions arrive as intrinsics that only the hardware's approximations implement.
void approximate(IntrinsicInst &call) {
    using namespace std::numbers;
    struct Approximation {
        Intrinsic::ID exact, instruction;
        double argument_factor, result_factor;
    };
    static constexpr Approximation table[] = {
        {Intrinsic::sin, Intrinsic::nvvm_sin_approx_f, 1, 1},
        {Intrinsic::cos, Intrinsic::nvvm_cos_approx_f, 1, 1},
        {Intrinsic::exp2, Intrinsic::nvvm_ex2_approx_f, 1, 1},
        {Intrinsic::exp, Intrinsic::nvvm_ex2_approx_f, log2e, 1},
        {Intrinsic::log2, Intrinsic::nvvm_lg2_approx_f, 1, 1},
        {Intrinsic::log, Intrinsic::nvvm_lg2_approx_f, 1, ln2},
        {Intrinsic::log10, Intrinsic::nvvm_lg2_approx_f, 1, ln2 / ln10},
    };
    const auto *found = std::ranges::find(table, call.getIntrinsicID(), &Approximation::exact);
    if (found == std::end(table))
        return;
    IRBuilder<> builder(&call);
    const auto times = [&](Value *value, double factor) {
        return builder.CreateFMul(value, ConstantFP::get(value->getType(), factor));
    };
    const auto of_scalar = [&](Value *x) {
        return times(
            builder.CreateIntrinsic(found->instruction, {}, {times(x, found->argument_factor)}),
            found->result_factor);
    };
    Value *value = call.getArgOperand(0);
    if (const auto *vector = dyn_cast<FixedVectorType>(value->getType()))
        for (unsigned i = 0; i < vector->getNumElements(); ++i)
            value = builder.CreateInsertElement(
                value, of_scalar(builder.CreateExtractElement(value, i)), i);
    else
        value = of_scalar(value);
    replace(call, value);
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

// The back end has only relaxed atomics, so an ordered one goes between two fences.
void relax_atomic(Instruction &atomic) {
    constexpr auto relaxed = AtomicOrdering::Monotonic;
    const bool was_ordered = TypeSwitch<Instruction *, bool>(&atomic)
                                 .Case<LoadInst, StoreInst, AtomicRMWInst>([](auto *access) {
                                     const AtomicOrdering order = access->getOrdering();
                                     access->setOrdering(relaxed);
                                     return order != relaxed;
                                 })
                                 .Case([](AtomicCmpXchgInst *swap) {
                                     const AtomicOrdering order = swap->getSuccessOrdering();
                                     swap->setSuccessOrdering(relaxed);
                                     swap->setFailureOrdering(relaxed);
                                     return order != relaxed;
                                 });
    if (was_ordered)
        for (Instruction *place : {&atomic, atomic.getNextNode()})
            IRBuilder<>(place).CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}, {});
}

class NvidiaTarget final : public gpu::GpuTarget {
public:
    // Every driver since CUDA 11.8 reads this version of PTX.
    explicit NvidiaTarget(unsigned architecture)
        : GpuTarget(
              create_machine("nvptx64-nvidia-cuda", format("sm_{}", architecture), "+ptx78")) {}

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

    void barrier(IRBuilder<> &builder) override {
        builder.CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {});
    }

    unsigned sub_group_size() override { return 32; }

    // The lanes of a warp may have drifted apart, so each instruction names those that it awaits.
    Value *lane_operation(IRBuilder<> &builder, CallInst &call) override {
        Value *all = builder.getInt32(~0U);
        if (callee_of(call) == lane_barrier_function)
            return builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {}, {all}), nullptr;
        if (callee_of(call) == shuffle_function)
            return builder.CreateIntrinsic(
                Intrinsic::nvvm_shfl_sync_idx_i32, {},
                {builder.CreateTrunc(call.getArgOperand(2), builder.getInt32Ty()),
                 call.getArgOperand(0), call.getArgOperand(1), builder.getInt32(31)});
        Value *here = builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}, {});
        Value *asked = builder.CreateTrunc(call.getArgOperand(1), builder.getInt32Ty());
        return builder.CreateZExt(
            builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {},
                                    {builder.CreateSelect(builder.CreateIsNull(asked), here, asked),
                                     call.getArgOperand(0)}),
            call.getType());
    }

    std::pair<unsigned, Attribute::AttrKind> struct_passing() const override {
        return {0, Attribute::ByVal};
    }

    uint64_t max_static_local_size() const override { return 48 << 10; }

    void mark_entry(Function &entry, const Signature &signature) override {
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

    // The driver's vprintf takes the arguments as a struct.
    Value *print(IRBuilder<> &builder, ArrayRef<Value *> arguments) override {
        constexpr size_t most = 32;
        if (arguments.size() > 1 + most)
            fail_at(*builder.GetInsertPoint(),
                    format("printf has {} values, over this target's limit of {}",
                           arguments.size() - 1, most));
        const auto types =
            to_vector(map_range(arguments.drop_front(), [](Value *v) { return v->getType(); }));
        StructType *type = StructType::get(builder.getContext(), types);
        Function &kernel = *builder.GetInsertBlock()->getParent();
        AllocaInst *values = IRBuilder<>(&kernel.front().front()).CreateAlloca(type);
        values->setAlignment(Align(8));
        for (unsigned i = 0; i < types.size(); ++i)
            builder.CreateStore(arguments[i + 1], builder.CreateStructGEP(type, values, i));
        const FunctionCallee vprintf = kernel.getParent()->getOrInsertFunction(
            "vprintf", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy());
        return builder.CreateCall(vprintf, {arguments.front(), values});
    }

    void legalize(Module &module) override {
        for (Function &function : module) {
            for (Instruction &instruction : make_early_inc_range(instructions(function))) {
                if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
                    approximate(*intrinsic);
                } else if (const auto *fence = dyn_cast<FenceInst>(&instruction)) {
                    const bool is_local = fence->getSyncScopeID() == SyncScope::SingleThread;
                    IRBuilder<>(&instruction)
                        .CreateIntrinsic(is_local ? Intrinsic::nvvm_membar_cta
                                                  : Intrinsic::nvvm_membar_gl,
                                         {}, {});
                    instruction.eraseFromParent();
                } else if (instruction.isAtomic()) {
                    relax_atomic(instruction);
                } else if (StringRef name = callee_of(instruction);
                           name.consume_front("__pinion_nvvm.")) {
                    access_surface(cast<CallInst>(instruction), name);
                }
            }
        }
    }

    std::string generate(Module &module) override {
        std::string ptx = generate_code(module, machine(), CodeGenFileType::AssemblyFile);
        seal_as_comment(ptx);
        return ptx;
    }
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
