#include "compiler/gpu/approximations.h"

#include "compiler/calls.h"

#include <llvm/Demangle/Demangle.h>

#include <numbers>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

class Approximator : IRBuilder<> {
public:
    explicit Approximator(CallInst &call)
        : IRBuilder(&call), x_(call.getArgOperand(0)), y_(call.getArgOperand(call.arg_size() - 1)) {
    }

    // Null for a function that has no approximation. These are the forms that the specification's
    // table for unsafe optimisations allows, but for log10, which is only ever native.
    Value *approximate(StringRef name, bool is_native) {
        using namespace std::numbers;
        FastMathFlags flags;
        flags.setApproxFunc();
        flags.setAllowReciprocal();
        flags.setAllowContract();
        setFastMathFlags(flags);
        const std::pair<StringRef, Intrinsic::ID> instructions[] = {
            {"sin", Intrinsic::sin},   {"cos", Intrinsic::cos}, {"exp2", Intrinsic::exp2},
            {"log2", Intrinsic::log2}, {"exp", Intrinsic::exp}, {"log", Intrinsic::log},
            {"sqrt", Intrinsic::sqrt},
        };
        for (const auto &[function, instruction] : instructions)
            if (name == function)
                return CreateUnaryIntrinsic(instruction, x_);
        if (name == "exp10")
            return power_of_2(CreateFMul(x_, number(ln10 / ln2)));
        if (name == "log10" && is_native)
            return CreateUnaryIntrinsic(Intrinsic::log10, x_);
        if (name == "tan") {
            Value *sine = approximate("sin", is_native);
            return CreateFDiv(sine, approximate("cos", is_native));
        }
        if (name == "rsqrt")
            return CreateFDiv(number(1), approximate("sqrt", is_native));
        if (name == "recip" || name == "divide")
            return CreateFDiv(name == "recip" ? number(1) : x_, y_);
        if (name == "powr")
            return power_of_2(CreateFMul(y_, logarithm(x_)));
        return name == "pow" ? signed_power() : nullptr;
    }

private:
    Value *number(double value) const { return ConstantFP::get(x_->getType(), value); }
    Value *power_of_2(Value *x) { return CreateUnaryIntrinsic(Intrinsic::exp2, x); }
    Value *logarithm(Value *x) { return CreateUnaryIntrinsic(Intrinsic::log2, x); }

    // The result is undefined for a negative base unless the exponent is whole.
    Value *signed_power() {
        Value *size = CreateUnaryIntrinsic(Intrinsic::fabs, x_);
        size = power_of_2(CreateFMul(y_, logarithm(size)));
        Value *half = CreateFMul(y_, number(0.5));
        Value *is_even = CreateFCmpOEQ(half, CreateUnaryIntrinsic(Intrinsic::trunc, half));
        return CreateSelect(is_even, size, CreateCopySign(size, x_));
    }

    Value *x_, *y_;
};

} // namespace

void approximate_builtins(Module &module) {
    for (Function &function : make_early_inc_range(module)) {
        if (!function.isDeclaration() || !function.getName().starts_with("_Z") ||
            function.arg_empty() || !function.getReturnType()->getScalarType()->isFloatTy() ||
            any_of(function.args(),
                   [&](auto &x) { return x.getType() != function.getReturnType(); }))
            continue;
        const std::string signature = demangle(function.getName());
        StringRef name = StringRef(signature).split('(').first;
        const bool is_native = name.consume_front("native_");
        for (User *user : make_early_inc_range(function.users())) {
            auto *call = dyn_cast<CallInst>(user);
            if (call && (is_native || call->hasApproxFunc()))
                if (Value *result = Approximator(*call).approximate(name, is_native))
                    replace(*call, result);
        }
        if (function.use_empty())
            function.eraseFromParent();
    }
}

} // namespace pinion::compiler::gpu
