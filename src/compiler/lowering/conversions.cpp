#include "compiler/lowering/conversions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Regex.h>

#include <cmath>

namespace pinion::compiler {
namespace {

using namespace llvm;

enum class Rounding : char { nearest = 'e', to_zero = 'z', up = 'p', down = 'n' };

// Every operation is on scalars or vectors alike.
class Converter : public IRBuilder<> {
public:
    Converter(Function &function, bool from_signed, bool to_signed)
        : IRBuilder(BasicBlock::Create(function.getContext(), "", &function)),
          from_signed_(from_signed), to_signed_(to_signed) {}

    Value *between_integers(Value *x, Type *type, bool saturates) {
        const unsigned from = x->getType()->getScalarSizeInBits(), to = type->getScalarSizeInBits();
        const auto limit = [&](Intrinsic::ID id, const APInt &bound) {
            x = CreateBinaryIntrinsic(id, x, ConstantInt::get(x->getType(), bound));
        };
        if (saturates && from_signed_ && (!to_signed_ || to < from))
            limit(Intrinsic::smax, least(to, to_signed_).sextOrTrunc(from));
        if (saturates && to - to_signed_ < from - from_signed_)
            limit(from_signed_ ? Intrinsic::smin : Intrinsic::umin,
                  greatest(to, to_signed_).zext(from));
        return CreateIntCast(x, type, from_signed_);
    }

    Value *to_integer(Value *x, Type *type, bool saturates, Rounding rounding) {
        if (x->getType()->getScalarType()->isHalfTy()) // which cannot hold the integer's limits
            x = CreateFPExt(x, x->getType()->getWithNewType(getFloatTy()));
        if (rounding != Rounding::to_zero)
            x = CreateUnaryIntrinsic(rounding == Rounding::up     ? Intrinsic::ceil
                                     : rounding == Rounding::down ? Intrinsic::floor
                                                                  : Intrinsic::rint,
                                     x);
        Value *whole = truncated(x, type, to_signed_);
        if (!saturates)
            return whole;
        const APInt low = least(type->getScalarSizeInBits(), to_signed_);
        const APInt high = greatest(type->getScalarSizeInBits(), to_signed_);
        whole = CreateSelect(is_past(x, high), ConstantInt::get(type, high), whole);
        whole =
            CreateSelect(CreateFCmpOLT(x, ConstantFP::get(x->getType(), low.signedRoundToDouble())),
                         ConstantInt::get(type, low), whole);
        return CreateSelect(CreateFCmpUNO(x, x), Constant::getNullValue(type), whole);
    }

    // Takes the nearest real, and steps to its neighbour if it lies on the wrong side of x.
    Value *to_real(Value *x, Type *type, Rounding rounding) {
        if (x->getType()->isIntOrIntVectorTy() && type->getScalarType()->isHalfTy())
            x = nearest(x, type->getWithNewType(getFloatTy())); // exact, unless a half overflows
        Type *source = x->getType();
        const bool from_real = source->isFPOrFPVectorTy();
        const int digits = from_real ? source->getFPMantissaWidth()
                                     : static_cast<int>(source->getScalarSizeInBits());
        Value *near = nearest(x, type);
        if (rounding == Rounding::nearest || digits <= type->getFPMantissaWidth())
            return near;

        const auto [is_below, is_above] =
            from_real ? sides_of_real(near, x) : sides_of_integer(near, x);
        Type *integer = type->getWithNewType(getIntNTy(type->getScalarSizeInBits()));
        Value *bits = CreateBitCast(near, integer);
        Value *is_negative = CreateIsNeg(bits);
        Value *one = ConstantInt::get(integer, 1);
        Value *inward = CreateSub(bits, one), *outward = CreateAdd(bits, one);
        if (rounding == Rounding::up)
            bits = CreateSelect(is_below, CreateSelect(is_negative, inward, outward), bits);
        else if (rounding == Rounding::down)
            bits = CreateSelect(is_above, CreateSelect(is_negative, outward, inward), bits);
        else
            bits = CreateSelect(CreateSelect(is_negative, is_below, is_above), inward, bits);
        return CreateBitCast(bits, type);
    }

private:
    static APInt least(unsigned bits, bool is_signed) {
        return is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
    }
    static APInt greatest(unsigned bits, bool is_signed) { return ~least(bits, is_signed); }

    // A real may not hold the greatest integer, but does hold the power of two after it.
    Value *is_past(Value *x, const APInt &greatest) {
        const double power = std::ldexp(1, static_cast<int>(greatest.getActiveBits()));
        return CreateFCmpOGE(x, ConstantFP::get(x->getType(), power));
    }

    // Out of range, OpenCL C gives some value, where LLVM gives poison.
    Value *truncated(Value *x, Type *type, bool is_signed) {
        return CreateFreeze(is_signed ? CreateFPToSI(x, type) : CreateFPToUI(x, type));
    }

    Value *nearest(Value *x, Type *type) {
        return CreateCast(CastInst::getCastOpcode(x, from_signed_, type, true), x, type);
    }

    // Whether `near` is below x, and whether it is above.
    std::pair<Value *, Value *> sides_of_real(Value *near, Value *x) {
        Value *back = CreateFPExt(near, x->getType());
        return {CreateFCmpOLT(back, x), CreateFCmpOGT(back, x)};
    }

    std::pair<Value *, Value *> sides_of_integer(Value *near, Value *x) {
        Value *past = is_past(near, greatest(x->getType()->getScalarSizeInBits(), from_signed_));
        Value *back = truncated(near, x->getType(), from_signed_);
        const auto less = from_signed_ ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
        return {CreateAnd(CreateNot(past), CreateICmp(less, back, x)),
                CreateOr(past, CreateICmp(less, x, back))};
    }

    bool from_signed_, to_signed_;
};

// A program may declare a function of such a name with any types.
bool has_types_of_conversion(const Function &function) {
    if (function.arg_size() != 1)
        return false;
    Type *from = function.getArg(0)->getType(), *to = function.getReturnType();
    return (to->isIntOrIntVectorTy() || to->isFPOrFPVectorTy()) &&
           from->getWithNewType(to->getScalarType()) == to;
}

} // namespace

void define_conversions(Module &module) {
    // The last group is the mangled type of the argument's elements.
    const Regex pattern("^_Z[0-9]+convert_(u?)(char|short|int|long|half|float|double)[0-9]*"
                        "(_sat)?(_rt[ezpn])?(Dv[0-9]+_)?([achstijlmfd]|Dh)$");
    for (Function &function : module) {
        SmallVector<StringRef, 7> parts;
        if (!function.isDeclaration() || !pattern.match(function.getName(), &parts) ||
            !has_types_of_conversion(function))
            continue;
        Value *x = function.getArg(0);
        Type *type = function.getReturnType();
        const bool saturates = !parts[3].empty();
        const auto rounding = [&](Rounding usual) {
            return parts[4].empty() ? usual : static_cast<Rounding>(parts[4].back());
        };
        Converter converter(function, StringRef("acsil").contains(parts[6]), parts[1].empty());
        if (type->isFPOrFPVectorTy())
            x = converter.to_real(x, type, rounding(Rounding::nearest));
        else if (x->getType()->isFPOrFPVectorTy())
            x = converter.to_integer(x, type, saturates, rounding(Rounding::to_zero));
        else
            x = converter.between_integers(x, type, saturates);
        converter.CreateRet(x);
    }
}

} // namespace pinion::compiler
