// The target layer for the emulator: a shared object that keeps kernel.h's contract.
#include "compiler/target.h"

#include "compiler/host/descriptor.h"

#include "compiler/calls.h"
#include "compiler/checks/hooks.h"
#include "compiler/checks/instrumenter.h"
#include "compiler/host/math_library.h"
#include "compiler/host/outlining.h"
#include "compiler/host/partitions.h"
#include "compiler/host/preparation.h"
#include "compiler/host/regions.h"
#include "compiler/host/suspension.h"
#include "compiler/linker.h"
#include "compiler/lowering/printing.h"
#include "compiler/passes.h"
#include "formats/checksum.h"
#include "support/text.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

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

// InstCombine is left out: it would pack the masks, which must then be unpacked for each use.
constexpr const char *after_widening =
    "function(sroa,sccp,instsimplify,simplifycfg,early-cse<memssa>,adce)";
constexpr const char *after_outlining =
    "function(slp-vectorizer,loop-mssa(licm<no-allowspeculation>),loop(indvars),sink,instsimplify,"
    "simplifycfg),globaldce";

constexpr const char *without_optimizing = "function(sroa,simplifycfg,adce),globaldce";

unsigned sub_group_size_of(const Function &kernel, const Signature &signature, unsigned otherwise) {
    const unsigned size = signature.required_sub_group_size;
    if (size != 0 && (size < 4 || size > 64 || !isPowerOf2_32(size)))
        fail_at(
            kernel.front().front(),
            format("kernel '{}' requires sub-groups of {}, but the host has 4, 8, 16, 32 and 64",
                   signature.name, size));
    return size != 0 ? size : otherwise;
}

// Makes the size a constant before optimisation, so that loops over a sub-group are unrolled.
void fix_sub_group_size(Function &kernel, unsigned size) {
    for (Instruction &at : make_early_inc_range(instructions(kernel)))
        if (const std::optional<Query> query = Query::of(at);
            query && query->what == Query::sub_group_size)
            replace(at, ConstantInt::get(at.getType(), size));
}

// A program with few pixel accesses builds quickly even with vector code for every format.
void inline_shared_functions_if_few_calls(Module &module) {
    constexpr size_t few = 6;
    SmallVector<CallInst *> calls;
    for (Function &function : module)
        if (function.hasFnAttribute(Attribute::NoInline))
            for (User *user : function.users())
                calls.push_back(cast<CallInst>(user));
    if (calls.size() > few)
        return;
    for (CallInst *call : calls) {
        InlineFunctionInfo unused;
        InlineFunction(*call, unused);
    }
}

// dprintf writes one call's text whole and at once, and bypasses the buffer of the application's
// stdout.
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
          machine_(make_machine()) {}

    TargetMachine &machine() override { return *machine_; }
    ArrayRef<uint8_t> builtins() const override { return host_builtins; }
    unsigned variable_space() const override { return 0; }
    bool is_host() const override { return true; }

    std::string emit(Module &module, const std::vector<Signature> &signatures,
                     const Declarations &declarations, const Options &options) override {
        lower_printf(module, variable_space(), print);
        if (!options.keep_line_tables)
            StripDebugInfo(module);
        inline_shared_functions_if_few_calls(module);
        const unsigned width = has("avx512f") ? 16 : has("avx2") ? 8 : 4;
        const unsigned usual_sub_group =
            options.sub_group_size != 0 ? options.sub_group_size : width;
        for (const Signature &signature : signatures) {
            Function &kernel = *module.getFunction(signature.name);
            set_attributes(kernel);
            host::bound_local_ids(kernel);
            fix_sub_group_size(kernel, sub_group_size_of(kernel, signature, usual_sub_group));
        }
        TargetLibraryInfoImpl library(machine_->getTargetTriple());
        // Checks that call the emulator at each access gain nothing from vectors.
        const bool widens = options.optimize && !options.checks.has(~Checks::bounds);
        const simd::Processor processor{widens ? width : 1, has("avx512vl"), &library};
        // Checks report the first work-item that is at fault, by its linear ID.
        const std::vector<host::Traversal> traversals =
            options.optimize ? host::prepare_kernels(module, *machine_, signatures, processor,
                                                     bool{options.checks})
                             : std::vector<host::Traversal>(signatures.size());

        std::vector<host::GroupFunction> kernels;
        MapVector<Function *, std::vector<host::Row>> rows;
        for (const auto [signature, traversal] : zip(signatures, traversals)) {
            Function &kernel = *module.getFunction(signature.name);
            const unsigned sub_group_size = sub_group_size_of(kernel, signature, usual_sub_group);
            host::GroupFunction &group = kernels.emplace_back(
                kernel, signature, traversal, sub_group_size, std::max(4 * width, sub_group_size));
            if (checks::has_plan(module))
                checks::bind_interface(group.function(), signature.parameters.size());
            relax_alignment(group.function());
            std::vector<host::Row> own = host::loop_over_work_items(group);
            set_attributes(group.function());
            // The checks' hooks need the arguments, and suspension needs the group's memory.
            if (options.optimize && !checks::has_plan(module) && !group.may_wait())
                host::outline_regions(own);
            for (host::Row &row : own) {
                row.may_yield =
                    group.may_wait() || (group.has_own_variables() && !checks::has_plan(module) &&
                                         row.start->getParent() == &group.function());
                rows[row.start->getParent()].push_back(row);
            }
        }

        host::bind_math_library(module, library);
        host::add_vector_functions(library, features_);
        for (auto &[function, own] : rows)
            host::widen_rows(*function, own, processor);
        for (host::GroupFunction &kernel : kernels)
            for (const host::Row &row : rows.lookup(&kernel.function()))
                host::suspend_at_yields(kernel, row);
        host::describe_program(module, kernels, declarations, join(features_, " "));
        for_each(module, host::finish_rows);
        if (options.checks)
            for (const host::GroupFunction &kernel : kernels)
                checks::poll_cancellation(kernel.function(), kernel.signature().parameters.size());
        checks::define_hooks(module);
        const auto compile = [&](Module &partition) {
            const std::unique_ptr<TargetMachine> own = make_machine(); // threads cannot share one
            run_passes(partition, *own, options.optimize ? after_widening : without_optimizing,
                       &library);
            if (options.optimize) {
                host::outline_long_blocks(partition);
                run_passes(partition, *own, after_outlining, &library);
            }
            return generate_code(partition, *own, CodeGenFileType::ObjectFile);
        };
        std::string binary = link_shared_object(host::compile_in_partitions(module, compile),
                                                host::runtime_libraries());
        append_checksum(binary);
        return binary;
    }

private:
    std::unique_ptr<TargetMachine> make_machine() const {
        return create_machine(triple, "x86-64",
                              features_.empty() ? "" : format("+{}", join(features_, ",+")));
    }

    bool has(const char *feature) const { return is_contained(features_, feature); }

    void set_attributes(Function &function) const {
        // Where gathers are no faster than single loads, they are still far shorter.
        function.addFnAttr("target-features", machine_->getTargetFeatureString().str() +
                                                  (has("avx2") ? ",+fast-gather" : ""));
        function.setDoesNotThrow();
        function.setUWTableKind(UWTableKind::Async);
        function.addFnAttr("tune-cpu", tuning_);
        function.addFnAttr("prefer-vector-width", "512"); // Intel's tunings would split them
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
