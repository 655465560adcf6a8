#include "compiler/debug_variables.h"

#include "compiler/calls.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// The name of both the call that holds a variable, and the metadata that describes it.
constexpr StringLiteral held_variable = "__pinion_variable";

} // namespace

void hold_debug_variables(Function &function) {
    for (Instruction &at : instructions(function)) {
        // A new call takes over the records that are before it.
        const auto records = filterDbgVars(at.getDbgRecordRange());
        for (DbgVariableRecord &record : std::vector<std::reference_wrapper<DbgVariableRecord>>(
                 records.begin(), records.end())) {
            IRBuilder<> builder(&at);
            builder.SetCurrentDebugLocation(record.getDebugLoc());
            Value *address = record.isDbgDeclare() ? record.getVariableLocationOp(0) : nullptr;
            DILocalVariable *variable = record.getVariable();
            record.eraseFromParent();
            if (isa_and_nonnull<AllocaInst, Argument>(address))
                builder
                    .CreateCall(function.getParent()->getOrInsertFunction(
                                    held_variable, builder.getVoidTy(), builder.getPtrTy()),
                                address)
                    ->setMetadata(held_variable, variable);
        }
    }
}

void describe_debug_variables(Function &group) {
    SmallVector<Instruction *> holds;
    SmallVector<Instruction *> barriers;
    for (Instruction &at : instructions(group)) {
        if (callee_of(at) == held_variable)
            holds.push_back(&at);
        else if (is_barrier(at))
            barriers.push_back(&at);
    }
    Instruction *prologue_end = group.front().getTerminator();
    for (Instruction *hold : holds) {
        Value *address = hold->getOperand(0);
        AllocaInst *slot = IRBuilder<>(prologue_end).CreateAlloca(address->getType());
        DIBuilder info(*group.getParent());
        info.insertDeclare(slot, cast<DILocalVariable>(hold->getMetadata(held_variable)),
                           info.createExpression({dwarf::DW_OP_deref}), hold->getDebugLoc(),
                           prologue_end);
        IRBuilder<>(hold).CreateStore(address, slot, true);
        // On the barrier's own line, so that a breakpoint on the next one comes after it.
        for (Instruction *barrier : barriers)
            IRBuilder<>(barrier->getNextNode())
                .CreateStore(address, slot, true)
                ->setDebugLoc(barrier->getDebugLoc());
        hold->eraseFromParent();
    }
}

} // namespace pinion::compiler
