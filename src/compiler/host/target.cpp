// The target layer for the emulator: a shared object that keeps kernel.h's contract.
#include "compiler/target.h"

#include "compiler/host/descriptor.h"
#include "compiler/host/guard_splitting.h"
#include "compiler/host/math_library.h"
#include "compiler/host/regions.h"
#include "compiler/linker.h"
#include "compiler/passes.h"
#include "compiler/printing.h"
#include "support/seal.h"
#include "support/text.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <unistd.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

constexpr const char *triple = "x86_64-unknown-linux-gnu";

constexpr uint8_t host_builtins[] = {
#include "host-builtins.bc.inc"
};

// Only features that the emulator can check are ever turned on.
std::vector<std::string> features_of(const std::string &name) {
#define PINION_FEATURE_NAME(feature, macro) feature,
    std::vector<std::string> features{PINION_CPU_FEATURES(PINION_FEATURE_NAME)};
#undef PINION_FEATURE_NAME
    if (name == "host") {
        const StringMap<bool> present = sys::getHostCPUFeatures();
        std::erase_if(features,
                      [&](const std::string &feature) { return !present.lookup(feature); });
    } else {
        const std::unique_ptr<TargetMachine> level = create_machine(triple, name, "");
        std::erase_if(features, [&](const std::string &feature) {
            return !level->getMCSubtargetInfo()->checkFeatures(format("+{}", feature));
        });
    }
    return features;
}

// Memory that a client lends, or a sub-buffer, may be less aligned than its type promises. That
// costs nothing on x86, so long as no instruction that insists on alignment is chosen.
void relax_alignment(Function &function) {
    const Align most(8);
    for (Instruction &instruction : instructions(function)) {
        if (auto *load = dyn_cast<LoadInst>(&instruction))
            load->setAlignment(std::min(load->getAlign(), most));
        if (auto *store = dyn_cast<StoreInst>(&instruction))
            store->setAlignment(std::min(store->getAlign(), most));
        if (auto *write = dyn_cast<MemIntrinsic>(&instruction))
            write->setDestAlignment(Align(1));
        if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
            copy->setSourceAlignment(Align(1));
    }
}

// So one call's text comes out whole, at once, and past the buffer of the application's stdout.
Value *print(IRBuilder<> &builder, ArrayRef<Value *> arguments) {
    const FunctionCallee dprintf = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        "__pinion_libc_dprintf",
        FunctionType::get(builder.getInt32Ty(), {builder.getInt32Ty(), builder.getPtrTy()}, true));
    SmallVector<Value *> all{builder.getInt32(STDOUT_FILENO)};
    append_range(all, arguments);
    return builder.CreateCall(dprintf, all);
}

class HostTarget final : public Target {
public:
    explicit HostTarget(const std::string &name)
        : features_(features_of(name)), tuning_(name == "host" ? sys::getHostCPUName() : "generic"),
          machine_(create_machine(triple, "x86-64",
                                  features_.empty() ? "" : format("+{}", join(features_, ",+")))) {}

    TargetMachine &machine() override { return *machine_; }
    ArrayRef<uint8_t> builtins() const override { return host_builtins; }
    unsigned variable_space() const override { return 0; }

    std::string emit(Module &module, const std::vector<Signature> &signatures,
                     const Options &options) override {
        lower_printf(module, variable_space(), print);
        if (!options.keep_line_tables)
            StripDebugInfo(module);
        std::vector<host::GroupFunction> kernels;
        for (const Signature &signature : signatures) {
            Function &kernel = *module.getFunction(signature.name);
            relax_alignment(kernel);
            host::GroupFunction &group = kernels.emplace_back(kernel, signature);
            host::loop_over_work_items(group);
            set_attributes(group.function());
        }
        host::describe_program(module, kernels, join(features_, " "));

        TargetLibraryInfoImpl library(machine_->getTargetTriple());
        host::bind_math_library(module, library);
        host::add_vector_functions(library, features_);
        if (options.optimize) {
            run_passes(module, *machine_,
                       "function(sroa,early-cse,instsimplify,simplifycfg,loop-simplify,lcssa)");
            for (const host::GroupFunction &kernel : kernels)
                host::split_at_guards(kernel.function(), library);
        }
        // In a loop marked parallel, grouping strided accesses may reorder those of one work-item.
        set_llvm_option("enable-interleaved-mem-accesses", "false");
        run_passes(module, *machine_, options.optimize ? "default<O3>" : "function(sroa),globaldce",
                   &library);
        std::string binary =
            link_shared_object(generate_code(module, *machine_, CodeGenFileType::ObjectFile),
                               host::runtime_libraries());
        seal(binary);
        return binary;
    }

private:
    void set_attributes(Function &function) const {
        function.setDoesNotThrow();
        function.setUWTableKind(UWTableKind::Async);
        function.addFnAttr("tune-cpu", tuning_);
        function.addFnAttr("probe-stack", "inline-asm");
    }

    std::vector<std::string> features_;
    std::string tuning_;
    std::unique_ptr<TargetMachine> machine_;
};

} // namespace

std::unique_ptr<Target> make_host_target(const std::string &name) {
    if (!is_contained<StringRef>({"host", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"}, name))
        return nullptr;
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
    return std::make_unique<HostTarget>(name);
}

} // namespace pinion::compiler
