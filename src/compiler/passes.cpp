#include "compiler/passes.h"

#include "support/error.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>

namespace pinion::compiler {

using namespace llvm;

namespace {

bool has_far_offset(const SCEV *address) {
    if (const auto *offset = dyn_cast<SCEVConstant>(address))
        return offset->getAPInt().getSignificantBits() > 30;
    return isa<SCEVAddExpr, SCEVAddRecExpr>(address) && any_of(address->operands(), has_far_offset);
}

// LLVM 19's SLP vectoriser keeps the distance between two addresses in an int, and so takes some
// that are 4 GiB apart for neighbours (llvm/llvm-project#139202).
bool misleads_slp(Function &function, FunctionAnalysisManager &analyses) {
    ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    return any_of(instructions(function), [&](Instruction &at) {
        Value *address = getLoadStorePointerOperand(&at);
        return address && has_far_offset(evolution.getSCEV(address));
    });
}

} // namespace

void run_passes(Module &module, TargetMachine &machine, StringRef pipeline,
                const TargetLibraryInfoImpl *library) {
    // A fault of ours should be a message, not wrong code.
    if (verifyModule(module, &errs()))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "internal error: lowering made invalid IR");

    TargetLibraryInfoImpl no_library(machine.getTargetTriple());
    no_library.disableAllFunctions();
    PipelineTuningOptions tuning;
    tuning.SLPVectorization = true;
    PassInstrumentationCallbacks callbacks;
    PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);

    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager call_graph;
    ModuleAnalysisManager modules;
    functions.registerPass([&] { return TargetLibraryAnalysis(library ? *library : no_library); });
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);

    callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, Any code) {
        return pass != "SLPVectorizerPass" ||
               !misleads_slp(const_cast<Function &>(*any_cast<const Function *>(code)), functions);
    });

    ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "internal error: {}", toString(std::move(error)));
    passes.run(module, modules);
}

std::unique_ptr<TargetMachine> create_machine(const std::string &triple, const std::string &cpu,
                                              const std::string &features) {
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    if (!target)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE, "{}", error);
    return std::unique_ptr<TargetMachine>(target->createTargetMachine(
        triple, cpu, features, {}, Reloc::PIC_, std::nullopt, CodeGenOptLevel::Aggressive));
}

std::string generate_code(Module &module, TargetMachine &machine, CodeGenFileType type) {
    SmallString<0> code;
    raw_svector_ostream stream(code);
    legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, stream, nullptr, type);
    passes.run(module);
    if (module.getContext().getDiagHandlerPtr()->HasErrors)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // LLVM has said why
    return std::string(code);
}

} // namespace pinion::compiler
