#include "compiler/gpu/nvidia_approximations.h"

#include "compiler/calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include <numbers>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

// The instruction is for scalars, and the operands may be vectors.
Value *apply(IRBuilder<> &builder, Intrinsic::ID instruction, ArrayRef<Value *> operands) {
    auto *vector = dyn_cast<FixedVectorType>(operands.front()->getType());
    if (!vector)
        return builder.CreateIntrinsic(instruction, {}, operands);
    Value *result = PoisonValue::get(vector);
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
        const auto element = [&](Value *whole) { return builder.CreateExtractElement(whole, i); };
        result = builder.CreateInsertElement(
            result, apply(builder, instruction, to_vector(map_range(operands, element))), i);
    }
    return result;
}

void approximate_quotient(Instruction &quotient) {
    using namespace PatternMatch;
    IRBuilder<> builder(&quotient);
    Value *dividend = quotient.getOperand(0);
    Value *divisor = quotient.getOperand(1);
    Value *square = nullptr;
    if (!match(divisor, m_Sqrt(m_Value(square))))
        return replace(quotient, apply(builder, Intrinsic::nvvm_div_approx_f, {dividend, divisor}));
    Value *factor = apply(builder, Intrinsic::nvvm_rsqrt_approx_f, square);
    replace(quotient, match(dividend, m_FPOne()) ? factor : builder.CreateFMul(dividend, factor));
}

// Only the square root has an exact instruction too.
void approximate_function(IntrinsicInst &call) {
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
        {Intrinsic::sqrt, Intrinsic::nvvm_sqrt_approx_f, 1, 1},
    };
    const auto *found = std::ranges::find(table, call.getIntrinsicID(), &Approximation::exact);
    if (found == std::end(table) || (found->exact == Intrinsic::sqrt && !call.hasApproxFunc()))
        return;
    IRBuilder<> builder(&call);
    const auto times = [&](Value *value, double factor) {
        return factor == 1 ? value
                           : builder.CreateFMul(value, ConstantFP::get(value->getType(), factor));
    };
    Value *argument = times(call.getArgOperand(0), found->argument_factor);
    replace(call, times(apply(builder, found->instruction, argument), found->result_factor));
}

} // namespace

void write_ptx_approximations(Function &entry) {
    const auto is_float = [](const Value &value) {
        return value.getType()->getScalarType()->isFloatTy();
    };
    // Quotients go first, while the roots in their divisors can still be seen.
    for (Instruction &at : make_early_inc_range(instructions(entry)))
        if (at.getOpcode() == Instruction::FDiv && at.hasApproxFunc() && is_float(at))
            approximate_quotient(at);
    for (Instruction &at : make_early_inc_range(instructions(entry)))
        if (auto *call = dyn_cast<IntrinsicInst>(&at); call && is_float(at))
            approximate_function(*call);
}

} // namespace pinion::compiler::gpu
