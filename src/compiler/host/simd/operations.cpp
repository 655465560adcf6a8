#include "compiler/host/simd/operations.h"

#include "compiler/calls.h"
#include "compiler/host/simd/accesses.h"
#include "compiler/host/simd/packing.h"
#include "compiler/host/simd/transpose.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// An instruction with no rule here is scalarised.
class Widener : public InstVisitor<Widener, Parts> {
public:
    Widener(VectorBuilder &builder, const TargetLibraryInfoImpl &library)
        : builder_(builder), library_(library) {}

    Parts widen(Instruction &at) {
        return is_packed(at) && is_elementwise(at) ? Parts{widen_packed(at)} : visit(at);
    }

    Parts visitInstruction(Instruction &at) { return builder_.scalarize(at); }
    Parts visitLoadInst(LoadInst &at) { return widen_load(builder_, at); }
    Parts visitStoreInst(StoreInst &at) { return widen_store(builder_, at), Parts(); }
    Parts visitAtomicRMWInst(AtomicRMWInst &at) { return widen_atomic(builder_, at); }
    Parts visitUnaryOperator(UnaryOperator &at) { return part_by_part(at); }
    Parts visitCmpInst(CmpInst &at) { return part_by_part(at); }
    Parts visitCastInst(CastInst &at) { return part_by_part(at); }
    Parts visitFreezeInst(FreezeInst &at) { return part_by_part(at); }
    Parts visitSelectInst(SelectInst &at) { return part_by_part(at); }

    Parts visitBinaryOperator(BinaryOperator &at) {
        if (!at.isIntDivRem() || isa<Constant>(at.getOperand(1)))
            return part_by_part(at);
        Parts results;
        for (const auto [a, b] :
             zip(builder_.parts(at.getOperand(0)), builder_.parts(at.getOperand(1))))
            results.push_back(divide(at.getOpcode(), a, b));
        return results;
    }

    Parts visitGetElementPtrInst(GetElementPtrInst &at) {
        if (at.getType()->isVectorTy())
            return visitInstruction(at);
        Instruction *copy = builder_.copy(at, [&](Value *operand) {
            return builder_.strides().of(operand).is_uniform() ? builder_.first(operand)
                                                               : builder_.vector(operand);
        });
        copy->mutateType(builder_.wide(at.getType()));
        return {copy};
    }

    Parts visitBitCastInst(BitCastInst &at) {
        const size_t count = scalars_in(at.getType()).size();
        const Parts parts = builder_.parts(at.getOperand(0));
        if (count == parts.size())
            return part_by_part(at);
        Type *element = at.getType()->getScalarType();
        if (parts.size() == 1 || count == 1)
            return count == 1 ? Parts{pack(parts, element)} : unpack(parts[0], element, count);
        Type *all = FixedVectorType::get(element, count * builder_.width());
        return deinterleave(builder_, builder_.CreateBitCast(interleave(builder_, parts), all),
                            count, count);
    }

    Parts visitExtractElementInst(ExtractElementInst &at) {
        const Parts parts = builder_.parts(at.getVectorOperand());
        Value *result = parts[0];
        for (const size_t i : seq<size_t>(1, parts.size()))
            result = if_index_is(at.getIndexOperand(), i, parts[i], result);
        return {result};
    }

    Parts visitInsertElementInst(InsertElementInst &at) {
        Parts parts = builder_.parts(at.getOperand(0));
        Value *value = builder_.vector(at.getOperand(1));
        for (const size_t i : seq(parts.size()))
            parts[i] = if_index_is(at.getOperand(2), i, value, parts[i]);
        return parts;
    }

    Parts visitShuffleVectorInst(ShuffleVectorInst &at) {
        Parts both = builder_.parts(at.getOperand(0));
        append_range(both, builder_.parts(at.getOperand(1)));
        Parts parts;
        for (const int i : at.getShuffleMask())
            parts.push_back(i < 0 ? PoisonValue::get(both[0]->getType()) : both[i]);
        return parts;
    }

    Parts visitExtractValueInst(ExtractValueInst &at) {
        Value *whole = at.getAggregateOperand();
        const Parts parts = builder_.parts(whole);
        return Parts(ArrayRef(parts).slice(parts_before(whole->getType(), at.getIndices()),
                                           scalars_in(at.getType()).size()));
    }

    Parts visitInsertValueInst(InsertValueInst &at) {
        Parts parts = builder_.parts(at.getAggregateOperand());
        llvm::copy(builder_.parts(at.getInsertedValueOperand()),
                   parts.begin() + parts_before(at.getType(), at.getIndices()));
        return parts;
    }

    Parts visitCallInst(CallInst &at) {
        if (at.getType()->isVectorTy())
            return visitInstruction(at);
        for (unsigned width = builder_.width(); width > 1; width /= 2)
            if (const StringRef name = library_.getVectorizedFunction(
                    callee_of(at), ElementCount::getFixed(width), false);
                !name.empty())
                return {call_library(at, name, width)};
        return isTriviallyVectorizable(at.getIntrinsicID()) ? call_intrinsic(at)
                                                            : visitInstruction(at);
    }

private:
    Value *widen_packed(Instruction &at) {
        const unsigned count = element_count(at.getType());
        if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&at))
            return shuffle_packed(*shuffle);
        if (auto *call = dyn_cast<CallInst>(&at))
            return call_intrinsic(*call).front();
        Instruction *copy = builder_.copy(at, [&](Value *operand) {
            const bool is_common_condition =
                !operand->getType()->isVectorTy() && builder_.strides().of(operand).is_uniform();
            return is_common_condition ? builder_.first(operand) : builder_.packed(operand, count);
        });
        copy->mutateType(builder_.wide(at.getType()));
        copy->dropUnknownNonDebugMetadata();
        return copy;
    }

    Value *shuffle_packed(ShuffleVectorInst &at) {
        if (isa<InsertElementInst>(at.getOperand(0)) &&
            all_of(at.getShuffleMask(), [](int i) { return i <= 0; }))
            return builder_.spread(builder_.parts(at.getOperand(0)).front(),
                                   element_count(at.getType()));
        const auto count = static_cast<int>(element_count(at.getOperand(0)->getType()));
        const auto width = static_cast<int>(builder_.width());
        SmallVector<int, 64> order;
        for (const int lane : seq(width))
            for (const int i : at.getShuffleMask())
                order.push_back(i < 0 ? i : (i / count * width + lane) * count + i % count);
        return builder_.CreateShuffleVector(builder_.packed(at.getOperand(0)),
                                            builder_.packed(at.getOperand(1)), order);
    }

    Parts part_by_part(Instruction &at) {
        Parts results;
        for (const auto [i, type] : enumerate(scalars_in(at.getType()))) {
            Instruction *copy = builder_.copy(at, [&, part = i](Value *operand) {
                if (isa<SelectInst>(at) && operand == at.getOperand(0) && !type->isIntegerTy(1) &&
                    operand->getType()->isIntegerTy(1) &&
                    builder_.strides().of(operand).is_uniform())
                    return builder_.first(operand);
                const Parts parts = builder_.parts(operand);
                return parts[parts.size() == 1 ? 0 : part];
            });
            copy->mutateType(builder_.wide(type));
            copy->dropUnknownNonDebugMetadata();
            results.push_back(copy);
        }
        return results;
    }

    // x86 has no vector division of integers, but a double's quotient of two ints is exact once
    // truncated.
    Value *divide(Instruction::BinaryOps operation, Value *a, Value *b) {
        Type *type = a->getType();
        if (type->getScalarSizeInBits() > 32)
            return builder_.CreateBinOp(
                operation, a, builder_.blend(b, ConstantInt::get(type->getScalarType(), 1)));
        Type *real = builder_.wide(builder_.getDoubleTy());
        const bool is_signed = operation == Instruction::SDiv || operation == Instruction::SRem;
        const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
        Value *quotient =
            builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                builder_.CreateFDiv(builder_.CreateCast(to_real, a, real),
                                                    builder_.CreateCast(to_real, b, real)),
                                type);
        return operation == Instruction::SDiv || operation == Instruction::UDiv
                   ? quotient
                   : builder_.CreateSub(a, builder_.CreateMul(quotient, b));
    }

    Type *integers(size_t bits) { return builder_.wide(builder_.getIntNTy(bits)); }

    Value *pack(const Parts &parts, Type *whole) {
        const size_t bits = parts[0]->getType()->getScalarSizeInBits();
        Value *result = Constant::getNullValue(integers(bits * parts.size()));
        for (const auto [i, part] : enumerate(parts)) {
            Value *own = builder_.CreateBitCast(builder_.CreateFreeze(part), integers(bits));
            result = builder_.CreateOr(
                builder_.CreateShl(builder_.CreateZExt(own, result->getType()), i * bits), result);
        }
        return builder_.CreateBitCast(result, builder_.wide(whole));
    }

    Parts unpack(Value *whole, Type *element, size_t count) {
        const size_t bits = element->getScalarSizeInBits();
        Value *all = builder_.CreateBitCast(whole, integers(bits * count));
        Parts parts;
        for (const size_t i : seq(count))
            parts.push_back(builder_.CreateBitCast(
                builder_.CreateTrunc(builder_.CreateLShr(all, i * bits), integers(bits)),
                builder_.wide(element)));
        return parts;
    }

    Value *if_index_is(Value *index, uint64_t wanted, Value *then, Value *otherwise) {
        if (const auto *known = dyn_cast<ConstantInt>(index))
            return known->equalsInt(wanted) ? then : otherwise;
        Value *indices = builder_.vector(index);
        return builder_.CreateSelect(
            builder_.CreateICmpEQ(indices, ConstantInt::get(indices->getType(), wanted)), then,
            otherwise);
    }

    static size_t parts_before(Type *type, ArrayRef<unsigned> path) {
        size_t count = 0;
        for (const unsigned index : path) {
            for (const unsigned earlier : seq(index))
                count += scalars_in(ExtractValueInst::getIndexedType(type, earlier)).size();
            type = ExtractValueInst::getIndexedType(type, index);
        }
        return count;
    }

    // Inactive lanes get an argument that no function treats as a special case.
    Value *call_library(CallInst &at, StringRef name, unsigned width) {
        Type *type = FixedVectorType::get(at.getType(), width);
        FunctionCallee callee = at.getModule()->getOrInsertFunction(
            name, FunctionType::get(type, SmallVector<Type *>(at.arg_size(), type), false));
        cast<Function>(callee.getCallee())->setAttributes(at.getCalledFunction()->getAttributes());
        Parts pieces;
        for (unsigned start = 0; start < builder_.width(); start += width) {
            Parts arguments;
            for (Value *argument : at.args())
                arguments.push_back(builder_.CreateShuffleVector(
                    builder_.blend(builder_.vector(argument), ConstantFP::get(at.getType(), 1)),
                    createSequentialMask(start, width, 0)));
            pieces.push_back(builder_.CreateCall(callee, arguments));
        }
        return concatenate(builder_, pieces);
    }

    Parts call_intrinsic(CallInst &at) {
        const Intrinsic::ID id = at.getIntrinsicID();
        SmallVector<Type *, 2> overloads;
        if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1))
            overloads.push_back(builder_.wide(at.getType()));
        Parts arguments;
        for (const auto [i, argument] : enumerate(at.args())) {
            const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, i);
            if (stays_scalar && !builder_.strides().of(argument).is_uniform())
                return visitInstruction(at);
            arguments.push_back(stays_scalar ? builder_.first(argument)
                                             : builder_.packed(argument));
            if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(i)))
                overloads.push_back(arguments.back()->getType());
        }
        return {builder_.CreateIntrinsic(id, overloads, arguments,
                                         isa<FPMathOperator>(at) ? &at : nullptr)};
    }

    VectorBuilder &builder_;
    const TargetLibraryInfoImpl &library_;
};

} // namespace

Parts widen_operation(VectorBuilder &builder, Instruction &original,
                      const TargetLibraryInfoImpl &library) {
    return Widener(builder, library).widen(original);
}

Widened widen_lane_operation(VectorBuilder &builder, CallInst &call) {
    if (callee_of(call) == ballot_function) {
        Value *votes = builder.blend(builder.CreateFreeze(builder.vector(call.getArgOperand(0))),
                                     builder.getFalse());
        return {builder.CreateZExt(builder.CreateBitCast(votes, builder.getIntNTy(builder.width())),
                                   call.getType())};
    }
    if (callee_of(call) != shuffle_function)
        return {};
    Value *values = builder.CreateFreeze(builder.vector(call.getArgOperand(0)));
    const auto pick = [&](unsigned lane) {
        Value *source = builder.in_lane(call.getArgOperand(1), builder.getInt32(lane));
        return builder.CreateExtractElement(values, builder.CreateAnd(source, builder.width() - 1));
    };
    if (builder.strides().of(&call).is_uniform())
        return {pick(0)};
    return {.parts = builder.from_lanes(to_vector(map_range(seq(builder.width()), pick)))};
}

} // namespace pinion::compiler::simd
