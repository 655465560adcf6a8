// The target layer for AMD: a finished code object for one architecture.
#include "compiler/calls.h"
#include "compiler/gpu/memory_model.h"
#include "compiler/gpu/target.h"
#include "compiler/linker.h"
#include "compiler/lowering/atomics.h"
#include "compiler/lowering/libraries.h"
#include "compiler/passes.h"
#include "formats/amd_families.h"
#include "formats/checksum.h"
#include "support/error.h"
#include "support/settings.h"
#include "support/text.h"

#include <pinion/gpu_kernel.h>

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/Transforms/Utils/AMDGPUEmitPrintf.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

constexpr uint8_t amd_builtins[] = {
#include "amd-builtins.bc.inc"
};

// Version 4 is the one that HIP 5.2 to 7 all load, but it has no generic targets.
unsigned code_object_version(const std::string &target) {
    return target.ends_with("-generic") ? 600 : 400;
}

void move_to_private_space(AllocaInst &flat) {
    if (flat.getAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS)
        return;
    for (User *user : make_early_inc_range(flat.users()))
        if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
            marker->eraseFromParent();
    IRBuilder<> builder(&flat);
    AllocaInst *moved = builder.CreateAlloca(flat.getAllocatedType(), AMDGPUAS::PRIVATE_ADDRESS,
                                             flat.getArraySize());
    moved->setAlignment(flat.getAlign());
    replace(flat, builder.CreateAddrSpaceCast(moved, flat.getType()));
}

// As Clang's -fembed-bitcode does, but the bitcode is the optimised module's.
void embed(Module &module, StringRef bitcode) {
    Constant *bytes = ConstantDataArray::getString(module.getContext(), bitcode, false);
    auto *variable =
        new GlobalVariable(module, bytes->getType(), true, GlobalValue::PrivateLinkage, bytes, "",
                           nullptr, GlobalValue::NotThreadLocal, AMDGPUAS::GLOBAL_ADDRESS);
    variable->setSection(".llvmbc");
    appendToCompilerUsed(module, variable);
}

class AmdTarget final : public gpu::GpuTarget {
public:
    explicit AmdTarget(const std::string &name)
        : GpuTarget(create_machine("amdgcn-amd-amdhsa", name, "")), name_(name) {}

private:
    ArrayRef<uint8_t> builtins() const override { return amd_builtins; }

    Value *local_id(IRBuilder<> &builder, unsigned dimension) override {
        constexpr Intrinsic::ID ids[] = {Intrinsic::amdgcn_workitem_id_x,
                                         Intrinsic::amdgcn_workitem_id_y,
                                         Intrinsic::amdgcn_workitem_id_z};
        return builder.CreateIntrinsic(ids[dimension], {}, {});
    }

    Value *group_id(IRBuilder<> &builder, unsigned dimension) override {
        constexpr Intrinsic::ID ids[] = {Intrinsic::amdgcn_workgroup_id_x,
                                         Intrinsic::amdgcn_workgroup_id_y,
                                         Intrinsic::amdgcn_workgroup_id_z};
        return builder.CreateIntrinsic(ids[dimension], {}, {});
    }

    unsigned grid_bits(unsigned /*dimension*/) const override { return 32; }

    Value *lane(IRBuilder<> &builder) override {
        Value *all = builder.getInt32(~0U);
        Value *low =
            builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_lo, {}, {all, builder.getInt32(0)});
        return sub_group_size() == 32
                   ? low
                   : builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_hi, {}, {all, low});
    }

    // A surface object points at the descriptor, in the host's memory. An image in linear memory
    // has none and never looks at it, so its own bytes are read instead.
    Value *surface_descriptor(IRBuilder<> &builder, Value *image) override {
        Value *handle = builder.CreateLoad(
            image->getType(), builder.CreateInBoundsPtrAdd(
                                  image, builder.getInt64(offsetof(pinion_gpu_image, surface))));
        return builder.CreateAlignedLoad(
            FixedVectorType::get(builder.getInt32Ty(), 8),
            builder.CreateSelect(builder.CreateIsNull(handle), image, handle), Align(8));
    }

    void barrier(IRBuilder<> &builder) override {
        const SyncScope::ID group = builder.getContext().getOrInsertSyncScopeID(group_scope);
        builder.CreateFence(AtomicOrdering::Release, group);
        builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {}, {});
        builder.CreateFence(AtomicOrdering::Acquire, group);
    }

    unsigned sub_group_size() override { return AMDGPU::getIsaVersion(name_).Major < 10 ? 64 : 32; }

    Value *lane_operation(IRBuilder<> &builder, CallInst &call) override {
        if (callee_of(call) == shuffle_function)
            return builder.CreateIntrinsic(
                Intrinsic::amdgcn_ds_bpermute, {},
                {builder.CreateShl(call.getArgOperand(1), 2), call.getArgOperand(0)});
        if (callee_of(call) == ballot_function)
            return builder.CreateZExt(builder.CreateIntrinsic(Intrinsic::amdgcn_ballot,
                                                              {builder.getIntNTy(sub_group_size())},
                                                              {call.getArgOperand(0)}),
                                      call.getType());
        builder.CreateFence(AtomicOrdering::AcquireRelease,
                            builder.getContext().getOrInsertSyncScopeID(group_scope));
        builder.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {}, {});
        return nullptr;
    }

    std::pair<unsigned, Attribute::AttrKind> struct_passing() const override {
        return {AMDGPUAS::CONSTANT_ADDRESS, Attribute::ByRef};
    }

    uint64_t max_static_local_size() const override { return UINT64_MAX; }

    void mark_entry(Function &entry, const Signature &signature) override {
        const auto [x, y, z] = signature.required_local_size;
        entry.setCallingConv(CallingConv::AMDGPU_KERNEL);
        entry.setVisibility(GlobalValue::ProtectedVisibility);
        entry.addFnAttr("uniform-work-group-size", "true");
        entry.addFnAttr("amdgpu-flat-work-group-size",
                        format("1,{}", std::min<uint64_t>(x == 0 ? UINT64_MAX : x * y * z,
                                                          gpu::max_group_size)));
    }

    Value *print(IRBuilder<> &builder, ArrayRef<Value *> arguments) override {
        prints_ = true;
        return emitAMDGPUPrintfCall(builder, arguments, false);
    }

    void legalize(Module &module) override {
        module.addModuleFlag(Module::Error, "amdhsa_code_object_version",
                             code_object_version(name_));
        // The back end crashes on version 0, which SPIR-V of an unknown language has.
        if (NamedMDNode *version = module.getNamedMetadata("opencl.ocl.version"))
            version->eraseFromParent();
        if (Function *query = module.getFunction("__pinion_has_surfaces"))
            for (User *call : make_early_inc_range(query->users()))
                replace(*cast<CallInst>(call),
                        ConstantInt::get(call->getType(), has_feature("+image-insts")));
        for (Function &function : module)
            for (Instruction &instruction : make_early_inc_range(instructions(function)))
                if (auto *variable = dyn_cast<AllocaInst>(&instruction))
                    move_to_private_space(*variable);
        for (GlobalVariable &variable : module.globals())
            if (variable.hasExternalLinkage() && !variable.isDeclaration())
                variable.setVisibility(GlobalValue::ProtectedVisibility);
    }

    // PCIe carries no atomics but sums, exchanges and swaps, and others may do nothing there.
    void finish(Function &function) override {
        for (Instruction *atomic : gpu::atomics_of(function))
            if (auto *change = dyn_cast<AtomicRMWInst>(atomic);
                change && change->getSyncScopeID() == SyncScope::System &&
                !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Xchg}, change->getOperation()))
                gpu::expand_to_swaps(*change);
    }

    // ROCm's library hands the text to the HIP runtime. Its settings are constants that we supply.
    void link_printing(Module &module) {
        link_library(module, Resource::rocm_library,
                     "printf on AMD needs ROCm's device libraries (rocm-device-libs)");
        const AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(name_);
        const std::pair<StringRef, unsigned> settings[] = {
            {"__oclc_ABI_version", code_object_version(name_)},
            {"__oclc_ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
            {"__oclc_wavefrontsize64", has_feature("+wavefrontsize64")}};
        for (const auto &[name, value] : settings) {
            if (GlobalVariable *setting = module.getNamedGlobal(name)) {
                setting->setInitializer(ConstantInt::get(setting->getValueType(), value));
                setting->setLinkage(GlobalValue::InternalLinkage);
            }
        }
        for (Function &function : module) {
            if (function.isDeclaration() || function.getCallingConv() == CallingConv::AMDGPU_KERNEL)
                continue;
            function.setLinkage(GlobalValue::InternalLinkage);
            function.removeFnAttr("target-features");
        }
    }

    bool has_feature(StringRef feature) {
        return machine().getMCSubtargetInfo()->checkFeatures(feature);
    }

    std::string generate(Module &module) override {
        std::string bitcode;
        if (raw_string_ostream stream(bitcode); setting("PINION_EMBED_IR"))
            WriteBitcodeToFile(module, stream);
        if (prints_) {
            link_printing(module);
            run_passes(module, machine(), "default<O1>");
        }
        if (!bitcode.empty())
            embed(module, bitcode);
        std::string binary =
            link_shared_object({generate_code(module, machine(), CodeGenFileType::ObjectFile)}, {});
        append_checksum(binary);
        return binary;
    }

    std::string name_;
    bool prints_ = false;
};

} // namespace

std::unique_ptr<Target> make_amd_target(const std::string &name) {
    if (!name.starts_with("gfx") || name.find(':') != std::string::npos)
        return nullptr;
    // A processor that is newer than LLVM gets its family's code.
    const auto is_known = [](StringRef target) { return AMDGPU::getIsaVersion(target).Major >= 8; };
    const std::string target(is_known(name) ? name : generic_target_of(name));
    if (!is_known(target))
        fail(
            PI_ERROR_INVALID_BUILD_OPTIONS,
            "target '{}' is out of LLVM 19's reach. It builds for gfx801 to gfx942, and for the "
            "families gfx101x, gfx103x, gfx110x, gfx115x and gfx120x, but not for gfx950, gfx117x, "
            "gfx125x or later ones",
            name);
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    return std::make_unique<AmdTarget>(target);
}

} // namespace pinion::compiler
