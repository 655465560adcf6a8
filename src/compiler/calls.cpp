#include "compiler/calls.h"

#include "support/error.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral query_names[] = {
    "global_id",      "global_size", "global_offset",   "local_id",     "local_size",
    "group_id",       "num_groups",  "local_linear_id", "sub_group_id", "sub_group_lane",
    "sub_group_size", "work_dim",    "vector_lane",     "item_index"};

} // namespace

std::optional<Query> Query::of(const Value &value) {
    StringRef name = callee_of(value);
    if (!name.consume_front("__pinion_"))
        return std::nullopt;
    const auto *found = find(query_names, name.rsplit('_').first);
    if (found == std::end(query_names))
        return std::nullopt;
    return Query{static_cast<What>(found - query_names), static_cast<unsigned>(name.back() - '0')};
}

Value *Query::ask(IRBuilder<> &builder) const {
    FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        format("__pinion_{}_{}", query_names[what].data(), dimension), builder.getInt64Ty());
    auto *function = cast<Function>(callee.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return builder.CreateCall(callee);
}

StringRef callee_of(const Value &value) {
    const auto *call = dyn_cast<CallInst>(&value);
    return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

bool is_barrier(const Value &value) {
    return callee_of(value) == barrier_function;
}

bool is_lane_operation(const Value &value) {
    return is_contained<StringRef>({shuffle_function, ballot_function, lane_barrier_function},
                                   callee_of(value));
}

bool is_report(const Value &value) {
    return callee_of(value).starts_with("__pinion_hook") &&
           cast<CallInst>(value).hasFnAttr(Attribute::Cold);
}

bool may_poll(const Instruction &instruction) {
    return !instruction.use_empty() && (instruction.isAtomic() || instruction.isVolatile());
}

void fail_at(const Instruction &instruction, const std::string &message) {
    if (const DILocation *at = instruction.getDebugLoc())
        errs() << at->getFilename() << ':' << at->getLine() << ':' << at->getColumn() << ": ";
    errs() << "error: " << message << '\n';
    fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "");
}

void replace(Instruction &instruction, Value *value) {
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
}

} // namespace pinion::compiler
