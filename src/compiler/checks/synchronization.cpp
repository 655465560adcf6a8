#include "compiler/checks/synchronization.h"

#include "compiler/calls.h"
#include "compiler/checks/hooks.h"

#include <llvm/IR/Module.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

constexpr uint32_t both_spaces = CheckPlan::local | CheckPlan::global;

Value *ask_item(IRBuilder<> &builder) {
    return Query{Query::local_linear_id}.ask(builder);
}

void check_barrier(CheckedKernel &kernel, CallInst &barrier) {
    IRBuilder<> builder(&barrier);
    Value *spaces = barrier.getArgOperand(0);
    const auto *known = dyn_cast<ConstantInt>(spaces);
    kernel.plan.interleaved_spaces |= both_spaces & ~(known ? known->getZExtValue() : 0);
    call_hook(builder, Hook::arrive,
              {kernel.site(barrier, Site::barrier), ask_item(builder), spaces});
    builder.SetInsertPoint(barrier.getNextNode());
    call_hook(builder, Hook::depart, {ask_item(builder)});
}

// The last argument of a shuffle or a ballot has all bits set if the whole sub-group must call it.
bool needs_every_lane(const CallInst &call) {
    if (call.arg_empty())
        return true;
    const auto *members = dyn_cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1));
    return members && members->isMinusOne();
}

void check_lane_operation(CheckedKernel &kernel, CallInst &call) {
    IRBuilder<> builder(&call);
    kernel.plan.interleaved_spaces = both_spaces;
    const bool waits = callee_of(call) == lane_barrier_function;
    const Site::Kind kind = waits ? Site::sub_group_barrier : Site::sub_group_function;
    if (kernel.checks.has(Checks::barriers) && needs_every_lane(call)) {
        FunctionCallee ballot = call.getModule()->getOrInsertFunction(
            ballot_function, builder.getInt64Ty(), builder.getInt1Ty(), builder.getInt64Ty());
        cast<Function>(ballot.getCallee())->setConvergent();
        call_hook(builder, Hook::meet,
                  {kernel.site(call, kind), ask_item(builder),
                   builder.CreateCall(ballot, {builder.getTrue(), builder.getInt64(0)})});
    }
    if (kernel.checks.has(Checks::races) && waits)
        call_hook(builder, Hook::fence, {kernel.site(call, kind), ask_item(builder)});
}

} // namespace

void check_synchronization(CheckedKernel &kernel, Instruction &at) {
    IRBuilder<> builder(&at);
    if (is_barrier(at))
        check_barrier(kernel, cast<CallInst>(at));
    else if (is_lane_operation(at))
        check_lane_operation(kernel, cast<CallInst>(at));
    else if (auto *fence = dyn_cast<FenceInst>(&at); fence && kernel.checks.has(Checks::races))
        call_hook(builder, Hook::fence,
                  {kernel.site(at, Site::fence, 0, 1, ordering_of(fence->getOrdering(), at)),
                   ask_item(builder)});
}

} // namespace pinion::compiler::checks
