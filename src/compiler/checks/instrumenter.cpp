#include "compiler/checks/instrumenter.h"

#include "compiler/calls.h"
#include "compiler/checks/accesses.h"
#include "compiler/checks/hooks.h"
#include "compiler/checks/synchronization.h"
#include "compiler/checks/variables.h"
#include "compiler/passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

constexpr StringLiteral plan_variable = "__pinion_plan";

// Both take the condition's text, the file and the line first.
constexpr StringLiteral opencl_assertion = "__pinion_assert_fail";
constexpr StringLiteral sycl_assertion = "__devicelib_assert_fail";
constexpr StringLiteral assertion_prefix = "__pinion_failed.";

// The functions that synchronise work-items, or that call one which does.
SetVector<Function *> synchronizing_functions(Module &module) {
    SetVector<Function *> found;
    for (Function &function : module)
        if (any_of(instructions(function), [](const Instruction &at) {
                return is_barrier(at) || is_lane_operation(at) || at.isAtomic();
            }))
            found.insert(&function);
    for (size_t i = 0; i < found.size(); ++i)
        for (User *user : found[i]->users())
            if (auto *call = dyn_cast<CallInst>(user))
                found.insert(call->getFunction());
    return found;
}

// Whether a built-in function is checked inside, or as one operation on values. Those that choose
// among their arguments may well leave out an uninitialised one.
bool is_checked_inside(const Function &builtin) {
    const StringRef name = builtin.getName();
    const auto is_pointer = [](const Argument &argument) {
        return argument.getType()->isPointerTy();
    };
    return name.contains("select") || name.contains("shuffle") ||
           (any_of(builtin.args(), is_pointer) && !name.contains("image"));
}

void check_other_uses(Shadows &shadows, Instruction &at) {
    const auto *branch = dyn_cast<BranchInst>(&at);
    if (isa<SwitchInst>(at) || (branch && branch->isConditional())) {
        shadows.require_defined(shadows.of(at.getOperand(0)), at, Site::condition);
    } else if (callee_of(at).contains("write_image")) {
        // Only the first channel is in every format.
        auto &call = cast<CallInst>(at);
        Shadow color = shadows.of(call.getArgOperand(call.arg_size() - 1));
        if (color.bits->getType()->isVectorTy())
            color.bits = IRBuilder<>(&at).CreateExtractElement(color.bits, uint64_t{0});
        shadows.require_defined(color, at, Site::stored_value);
    }
    shadows.propagate(at);
}

void check_instructions(CheckedKernel &kernel, const Signature &signature) {
    PointerTracer pointers(kernel, signature);
    SmallVector<Instruction *> own;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel.function))
        append_range(own, make_pointer_range(*block));
    Shadows shadows(kernel);
    Accesses accesses(kernel, pointers, shadows);
    for (Instruction *at : own) {
        if (kernel.checks.has(~Checks::barriers) && accesses.check(*at))
            continue;
        if (kernel.checks.has(Checks::uninitialized))
            check_other_uses(shadows, *at);
        if (kernel.checks.has(Checks::races | Checks::barriers))
            check_synchronization(kernel, *at);
    }
    shadows.finish();
    kernel.finish();
}

// A work-item ends where its assertion fails.
void report_assertions(CheckedKernel &kernel) {
    SmallVector<Instruction *> calls;
    for (Instruction &at : instructions(kernel.function))
        if (callee_of(at).starts_with(assertion_prefix))
            calls.push_back(&at);
    for (Instruction *call : calls) {
        IRBuilder<> builder(call);
        call_hook(builder, Hook::assertion,
                  {kernel.site(*call, Site::assertion), call->getOperand(0), call->getOperand(1),
                   call->getOperand(2)});
        BasicBlock *block = call->getParent();
        block->splitBasicBlock(call);
        ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(block->getContext()));
    }
    EliminateUnreachableBlocks(kernel.function);
}

void add_plan(Module &module, const CheckPlan &plan) {
    Constant *bytes = ConstantDataArray::getString(module.getContext(), plan.serialized(), false);
    auto *section = new GlobalVariable(module, bytes->getType(), true, GlobalValue::PrivateLinkage,
                                       bytes, plan_variable);
    section->setSection(CheckPlan::section);
    appendToUsed(module, {section});
}

} // namespace

bool Instrumenter::is_needed(const Module &module, Checks checks) {
    return checks || module.getFunction(opencl_assertion);
}

Instrumenter::Instrumenter(Module &module, Checks checks) : module_(module), checks_(checks) {
    for (Function &function : module)
        if (!function.isDeclaration())
            own_functions_.insert(function.getName());
    // Under another name, they are not linked to the built-in handlers, which end the process.
    for (const StringRef name : {opencl_assertion, sycl_assertion})
        if (Function *handler = module.getFunction(name))
            handler->setName(assertion_prefix + name);
}

// No pass runs here that could remove a fault, or move it to another line.
void Instrumenter::inline_what_is_checked(const std::vector<Signature> &kernels,
                                          TargetMachine &machine) {
    const SetVector<Function *> synchronizing = synchronizing_functions(module_);
    StringSet<> postponed;
    for (Function &function : module_) {
        if (own_functions_.contains(function.getName())) {
            if (checks_.has(Checks::uninitialized))
                mark_uninitialized(function);
        } else if (function.hasFnAttribute(Attribute::AlwaysInline) &&
                   !synchronizing.contains(&function) && !is_checked_inside(function)) {
            function.removeFnAttr(Attribute::AlwaysInline);
            postponed.insert(function.getName());
        }
    }
    run_passes(module_, machine, "function(mem2reg),always-inline,globaldce,function(mem2reg)");
    for (const Signature &signature : kernels) {
        Function &kernel = *module_.getFunction(signature.name);
        for (BasicBlock &block : kernel)
            ConstantFoldTerminator(&block);
        EliminateUnreachableBlocks(kernel);
        pin_variables(kernel);
    }
    run_passes(module_, machine, "function(sroa<preserve-cfg>)");
    for (Function &function : module_) {
        unpin_variables(function);
        if (postponed.contains(function.getName()))
            function.addFnAttr(Attribute::AlwaysInline);
    }
}

void Instrumenter::run(const std::vector<Signature> &kernels, TargetMachine &machine) {
    inline_what_is_checked(kernels, machine);
    CheckPlan plan{checks_};
    Locations locations(module_, plan.locations);
    for (const Signature &signature : kernels) {
        CheckedKernel kernel(*module_.getFunction(signature.name), checks_,
                             plan.kernels[signature.name], locations);
        report_assertions(kernel);
        check_instructions(kernel, signature);
    }
    add_plan(module_, plan);
}

bool has_plan(const Module &module) {
    return module.getNamedGlobal(plan_variable) != nullptr;
}

} // namespace pinion::compiler::checks
