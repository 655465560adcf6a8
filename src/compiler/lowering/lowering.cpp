#include "compiler/lowering/lowering.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"
#include "compiler/checks/instrumenter.h"
#include "compiler/debug_variables.h"
#include "compiler/lowering/atomics.h"
#include "compiler/lowering/flatten.h"
#include "compiler/lowering/libraries.h"
#include "compiler/lowering/partial_stores.h"
#include "compiler/lowering/space_casts.h"
#include "compiler/passes.h"
#include "support/error.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// In OpenCL C a division by zero, or of the least integer by -1, gives some value and no fault.
// The new divisor depends on the old one alone, so that a uniform one stays uniform.
void guard_division(BinaryOperator &division) {
    IRBuilder<> builder(&division);
    Type *type = division.getType();
    Value *divisor = division.getOperand(1);
    Value *faults = builder.CreateIsNull(divisor);
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
        Value *negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
        if (division.getOpcode() == Instruction::SDiv) {
            IRBuilder<> after(division.getNextNode());
            Value *negated = after.CreateNeg(&division);
            Value *result = after.CreateSelect(negates, negated, &division);
            division.replaceUsesWithIf(result, [&](const Use &use) {
                return use.getUser() != negated && use.getUser() != result;
            });
        }
        faults = builder.CreateOr(faults, negates);
    }
    division.setOperand(1, builder.CreateSelect(faults, ConstantInt::get(type, 1), divisor));
}

// A real that does not fit an integer type converts to some value, where LLVM's would be poison and
// could take the kernel's own test of its range away with it.
void freeze_result(Instruction &conversion) {
    Value *frozen = IRBuilder<>(conversion.getNextNode()).CreateFreeze(&conversion);
    conversion.replaceUsesWithIf(frozen, [&](const Use &use) { return use.getUser() != frozen; });
}

// Clang leaves a bool that indexes a vector as one bit, in which later passes would count elements.
void extend_index(Use &index) {
    IRBuilder<> builder(cast<Instruction>(index.getUser()));
    if (index->getType()->getIntegerBitWidth() < 8)
        index.set(builder.CreateZExt(index, builder.getInt32Ty()));
}

// All of a function's computed gotos branch to one block, which has no line of its own.
bool is_computed_goto(const Instruction &at) {
    return isa<CallBrInst>(at) ||
           (isa<BranchInst>(at) && isa<IndirectBrInst>(at.getSuccessor(0)->getTerminator()));
}

// A sampler written as CLK_ flags becomes a struct, which then folds into the code that reads it.
Value *literal_sampler(CallInst &call) {
    constexpr uint32_t addressing_none = PI_SAMPLER_ADDRESSING_MODE_NONE;
    constexpr uint32_t linear_flag = 0x20;
    const auto flags =
        static_cast<uint32_t>(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
    const uint32_t fields[] = {flags & 1, addressing_none + (flags >> 1 & 7),
                               flags & linear_flag ? PI_SAMPLER_FILTER_MODE_LINEAR
                                                   : PI_SAMPLER_FILTER_MODE_NEAREST};
    Constant *state = ConstantDataArray::get(call.getContext(), fields);
    IRBuilder<> builder(&*call.getFunction()->getEntryBlock().begin());
    Value *sampler = builder.CreateAlloca(state->getType(), 0, nullptr);
    builder.CreateStore(state, sampler);
    return sampler;
}

Value *group_scratch(CallInst &call) {
    constexpr const char *name = "__pinion_scratch";
    Module &module = *call.getModule();
    GlobalVariable *scratch = module.getNamedGlobal(name);
    if (!scratch) {
        Type *type = ArrayType::get(Type::getInt8Ty(call.getContext()),
                                    cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
        scratch = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                                     UndefValue::get(type), name, nullptr,
                                     GlobalValue::NotThreadLocal, local_space);
        scratch->setAlignment(Align(PINION_KERNEL_ALIGNMENT));
    }
    return ConstantExpr::getAddrSpaceCast(scratch, call.getType());
}

void rewrite_instructions(Function &function) {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        if (instruction.isIntDivRem())
            guard_division(cast<BinaryOperator>(instruction));
        else if (isa<FPToSIInst, FPToUIInst>(instruction))
            freeze_result(instruction);
        else if (isa<ExtractElementInst, InsertElementInst>(instruction))
            extend_index(instruction.getOperandUse(instruction.getNumOperands() - 1));
        else if (is_computed_goto(instruction))
            fail_at(instruction, "a goto must name its label");
        else if (callee_of(instruction).contains("__pinion_unwrap"))
            replace(instruction, instruction.getOperand(0));
        else if (callee_of(instruction) == "__pinion_group_scratch")
            replace(instruction, group_scratch(cast<CallInst>(instruction)));
        else if (callee_of(instruction) == "__translate_sampler_initializer")
            replace(instruction, literal_sampler(cast<CallInst>(instruction)));
        else if (auto *call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call))
            call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
    }
}

// Drops what the front end and the libraries assumed about their own targets.
void reset_attributes(Function &function, bool is_kernel) {
    if (function.isIntrinsic())
        return;
    const bool is_shared =
        function.hasFnAttribute(Attribute::NoInline) && function.getName().starts_with("__pinion_");
    const bool is_pure = function.doesNotAccessMemory();
    function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
    function.setDoesNotThrow();
    if (function.isDeclaration() && is_pure) {
        function.setDoesNotAccessMemory();
        function.setWillReturn();
        function.setSpeculatable();
    } else {
        function.setConvergent();
    }
    if (function.isDeclaration())
        return;
    function.addFnAttr(is_shared ? Attribute::NoInline : Attribute::AlwaysInline);
    function.setLinkage(is_kernel ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
}

// At a barrier, other work-items write through what this one may have declared `restrict`. So a
// function that can reach one loses that promise. Gives the arguments of kernels that have lost it.
SmallVector<Argument *> suspend_restrict(Module &module) {
    SetVector<Function *> waiting;
    for (const StringRef name : {barrier_function, lane_barrier_function})
        if (Function *barrier = module.getFunction(name))
            waiting.insert(barrier);
    SmallVector<Argument *> suspended;
    for (size_t i = 0; i < waiting.size(); ++i) {
        for (User *user : waiting[i]->users())
            if (auto *call = dyn_cast<CallInst>(user))
                waiting.insert(call->getFunction());
        for (Argument &argument : waiting[i]->args()) {
            if (argument.hasNoAliasAttr() && waiting[i]->hasExternalLinkage())
                suspended.push_back(&argument);
            argument.removeAttr(Attribute::NoAlias);
        }
    }
    return suspended;
}

void check_complete(const Function &function) {
    for (const Instruction &instruction : instructions(function)) {
        if (const auto *array = dyn_cast<AllocaInst>(&instruction);
            array && array->isArrayAllocation())
            fail_at(instruction, "a private array must have a size that is known");
        for (const Value *operand : instruction.operands()) {
            const auto *global = dyn_cast<GlobalValue>(operand->stripInBoundsOffsets());
            if (!global || global->getName().starts_with("llvm.") ||
                global->getName() == printf_function || global->getName().starts_with("__pinion_"))
                continue;
            const std::string name = demangle(global->getName());
            if (global->isDeclaration())
                fail_at(
                    instruction,
                    format("'{}' is not defined, or is a built-in that is not supported", name));
            if (isa<Function>(global))
                fail_at(instruction,
                        format("'{}' is recursive, which OpenCL C does not allow", name));
        }
    }
}

} // namespace

void lower(Module &module, const std::vector<Signature> &kernels, Target &target,
           const Options &options) {
    if (options.checks && !target.is_host())
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "only kernels for the emulator can be checked");
    std::optional<checks::Instrumenter> instrumenter;
    if (target.is_host() && checks::Instrumenter::is_needed(module, options.checks))
        instrumenter.emplace(module, options.checks);
    // A cast between address spaces is resolved only for a pointer that stays in a register.
    if (options.is_for_debugger() && target.is_host() && !has_space_casts(module))
        for_each(module, hold_debug_variables);
    else if (any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
                 return unit->getEmissionKind() == DICompileUnit::FullDebug;
             }))
        stripNonLineTableDebugInfo(module);
    for_each(module, narrow_partial_stores);
    define_atomics(module, target.has_memory_scopes() || options.checks.has(Checks::races));
    target.substitute_builtins(module);
    link_builtins(module, target.builtins());
    flatten(module, target.variable_space());
    for (Function &function : module) {
        const auto is_named = [&](const Signature &kernel) {
            return kernel.name == function.getName();
        };
        reset_attributes(function, any_of(kernels, is_named));
        rewrite_instructions(function);
    }
    const SmallVector<Argument *> restricted = suspend_restrict(module);

    module.setTargetTriple(target.machine().getTargetTriple().str());
    if (instrumenter)
        instrumenter->run(kernels, target.machine());

    // Loops of a known length are unrolled here, so that the arrays they index become registers
    // before a target decides where private memory goes.
    constexpr const char *passes =
        "globaldce,function(sroa),always-inline,globaldce,"
        "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
        "loop(loop-rotate,indvars,loop-unroll-full),"
        "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce),"
        "cgscc(function-attrs),globaldce";
    run_passes(module, target.machine(), passes);
    if (resolve_space_casts(module, kernels))
        run_passes(module, target.machine(), passes);
    for (Argument *argument : restricted)
        if (argument->onlyReadsMemory()) // then no work-item writes what it points at
            argument->addAttr(Attribute::NoAlias);
    for_each(module, check_complete);
    module.setDataLayout(target.machine().createDataLayout());
}

} // namespace pinion::compiler
