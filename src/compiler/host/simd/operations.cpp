#include "compiler/host/simd/operations.h"

#include "compiler/calls.h"
#include "compiler/host/simd/accesses.h"
#include "compiler/host/simd/transpose.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// Arithmetic on vectors has been made scalar by now. Whatever has no rule here runs lane by lane.
class Widener : public InstVisitor<Widener, Parts> {
public:
    Widener(Lanes &lanes, const TargetLibraryInfoImpl &library)
        : lanes_(lanes), library_(library) {}

    Parts visitInstruction(Instruction &at) { return lanes_.one_by_one(at); }
    Parts visitLoadInst(LoadInst &at) { return widen_load(lanes_, at); }
    Parts visitStoreInst(StoreInst &at) { return widen_store(lanes_, at), Parts(); }
    Parts visitAtomicRMWInst(AtomicRMWInst &at) { return widen_atomic(lanes_, at); }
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
             zip(lanes_.parts(at.getOperand(0)), lanes_.parts(at.getOperand(1))))
            results.push_back(divide(at.getOpcode(), a, b));
        return results;
    }

    Parts visitGetElementPtrInst(GetElementPtrInst &at) {
        if (at.getType()->isVectorTy())
            return visitInstruction(at);
        Instruction *copy = lanes_.copy(at, [&](Value *operand) {
            return lanes_.shapes().of(operand).is_uniform() ? lanes_.first(operand)
                                                            : lanes_.vector(operand);
        });
        copy->mutateType(lanes_.wide(at.getType()));
        return {copy};
    }

    Parts visitBitCastInst(BitCastInst &at) {
        const size_t count = scalars_in(at.getType()).size();
        const Parts parts = lanes_.parts(at.getOperand(0));
        if (count == parts.size())
            return part_by_part(at);
        Type *element = at.getType()->getScalarType();
        if (parts.size() == 1 || count == 1)
            return count == 1 ? Parts{pack(parts, element)} : unpack(parts[0], element, count);
        Type *all = FixedVectorType::get(element, count * lanes_.width());
        return deinterleave(lanes_, lanes_.CreateBitCast(interleave(lanes_, parts), all), count,
                            count);
    }

    Parts visitExtractElementInst(ExtractElementInst &at) {
        const Parts parts = lanes_.parts(at.getVectorOperand());
        Value *result = parts[0];
        for (const size_t i : seq<size_t>(1, parts.size()))
            result = if_index_is(at.getIndexOperand(), i, parts[i], result);
        return {result};
    }

    Parts visitInsertElementInst(InsertElementInst &at) {
        Parts parts = lanes_.parts(at.getOperand(0));
        Value *value = lanes_.vector(at.getOperand(1));
        for (const size_t i : seq(parts.size()))
            parts[i] = if_index_is(at.getOperand(2), i, value, parts[i]);
        return parts;
    }

    Parts visitShuffleVectorInst(ShuffleVectorInst &at) {
        Parts both = lanes_.parts(at.getOperand(0));
        append_range(both, lanes_.parts(at.getOperand(1)));
        Parts parts;
        for (const int i : at.getShuffleMask())
            parts.push_back(i < 0 ? PoisonValue::get(both[0]->getType()) : both[i]);
        return parts;
    }

    Parts visitExtractValueInst(ExtractValueInst &at) {
        Value *whole = at.getAggregateOperand();
        const Parts parts = lanes_.parts(whole);
        return Parts(ArrayRef(parts).slice(parts_before(whole->getType(), at.getIndices()),
                                           scalars_in(at.getType()).size()));
    }

    Parts visitInsertValueInst(InsertValueInst &at) {
        Parts parts = lanes_.parts(at.getAggregateOperand());
        llvm::copy(lanes_.parts(at.getInsertedValueOperand()),
                   parts.begin() + parts_before(at.getType(), at.getIndices()));
        return parts;
    }

    Parts visitCallInst(CallInst &at) {
        if (at.getType()->isVectorTy())
            return visitInstruction(at);
        for (unsigned width = lanes_.width(); width > 1; width /= 2)
            if (const StringRef name = library_.getVectorizedFunction(
                    callee_of(at), ElementCount::getFixed(width), false);
                !name.empty())
                return {call_library(at, name, width)};
        return isTriviallyVectorizable(at.getIntrinsicID()) ? call_intrinsic(at)
                                                            : visitInstruction(at);
    }

private:
    Parts part_by_part(Instruction &at) {
        Parts results;
        for (const auto [i, type] : enumerate(scalars_in(at.getType()))) {
            Instruction *copy = lanes_.copy(at, [&, part = i](Value *operand) {
                if (isa<SelectInst>(at) && operand == at.getOperand(0) && !type->isIntegerTy(1) &&
                    operand->getType()->isIntegerTy(1) && lanes_.shapes().of(operand).is_uniform())
                    return lanes_.first(operand);
                const Parts parts = lanes_.parts(operand);
                return parts[parts.size() == 1 ? 0 : part];
            });
            copy->mutateType(lanes_.wide(type));
            copy->dropUnknownNonDebugMetadata();
            results.push_back(copy);
        }
        return results;
    }

    // There is no vector instruction, but a double's quotient of two ints is exact once truncated.
    Value *divide(Instruction::BinaryOps operation, Value *a, Value *b) {
        Type *type = a->getType();
        if (type->getScalarSizeInBits() > 32)
            return lanes_.CreateBinOp(operation, a,
                                      lanes_.blend(b, ConstantInt::get(type->getScalarType(), 1)));
        Type *real = lanes_.wide(lanes_.getDoubleTy());
        const bool is_signed = operation == Instruction::SDiv || operation == Instruction::SRem;
        const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
        Value *quotient = lanes_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                            lanes_.CreateFDiv(lanes_.CreateCast(to_real, a, real),
                                                              lanes_.CreateCast(to_real, b, real)),
                                            type);
        return operation == Instruction::SDiv || operation == Instruction::UDiv
                   ? quotient
                   : lanes_.CreateSub(a, lanes_.CreateMul(quotient, b));
    }

    Type *integers(size_t bits) { return lanes_.wide(lanes_.getIntNTy(bits)); }

    Value *pack(const Parts &parts, Type *whole) {
        const size_t bits = parts[0]->getType()->getScalarSizeInBits();
        Value *result = Constant::getNullValue(integers(bits * parts.size()));
        for (const auto [i, part] : enumerate(parts)) {
            Value *own = lanes_.CreateBitCast(lanes_.CreateFreeze(part), integers(bits));
            result = lanes_.CreateOr(
                lanes_.CreateShl(lanes_.CreateZExt(own, result->getType()), i * bits), result);
        }
        return lanes_.CreateBitCast(result, lanes_.wide(whole));
    }

    Parts unpack(Value *whole, Type *element, size_t count) {
        const size_t bits = element->getScalarSizeInBits();
        Value *all = lanes_.CreateBitCast(whole, integers(bits * count));
        Parts parts;
        for (const size_t i : seq(count))
            parts.push_back(lanes_.CreateBitCast(
                lanes_.CreateTrunc(lanes_.CreateLShr(all, i * bits), integers(bits)),
                lanes_.wide(element)));
        return parts;
    }

    Value *if_index_is(Value *index, uint64_t wanted, Value *then, Value *otherwise) {
        if (const auto *known = dyn_cast<ConstantInt>(index))
            return known->equalsInt(wanted) ? then : otherwise;
        Value *indices = lanes_.vector(index);
        return lanes_.CreateSelect(
            lanes_.CreateICmpEQ(indices, ConstantInt::get(indices->getType(), wanted)), then,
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

    // Idle lanes get an argument that no function treats as a special case.
    Value *call_library(CallInst &at, StringRef name, unsigned width) {
        Type *type = FixedVectorType::get(at.getType(), width);
        FunctionCallee callee = at.getModule()->getOrInsertFunction(
            name, FunctionType::get(type, SmallVector<Type *>(at.arg_size(), type), false));
        cast<Function>(callee.getCallee())->setAttributes(at.getCalledFunction()->getAttributes());
        Parts pieces;
        for (unsigned start = 0; start < lanes_.width(); start += width) {
            Parts arguments;
            for (Value *argument : at.args())
                arguments.push_back(lanes_.CreateShuffleVector(
                    lanes_.blend(lanes_.vector(argument), ConstantFP::get(at.getType(), 1)),
                    createSequentialMask(start, width, 0)));
            pieces.push_back(lanes_.CreateCall(callee, arguments));
        }
        return pieces.size() == 1 ? pieces[0] : concatenateVectors(lanes_, pieces);
    }

    Parts call_intrinsic(CallInst &at) {
        const Intrinsic::ID id = at.getIntrinsicID();
        SmallVector<Type *, 2> overloads;
        if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1))
            overloads.push_back(lanes_.wide(at.getType()));
        Parts arguments;
        for (const auto [i, argument] : enumerate(at.args())) {
            const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, i);
            if (stays_scalar && !lanes_.shapes().of(argument).is_uniform())
                return visitInstruction(at);
            arguments.push_back(stays_scalar ? lanes_.first(argument) : lanes_.vector(argument));
            if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(i)))
                overloads.push_back(arguments.back()->getType());
        }
        return {lanes_.CreateIntrinsic(id, overloads, arguments,
                                       isa<FPMathOperator>(at) ? &at : nullptr)};
    }

    Lanes &lanes_;
    const TargetLibraryInfoImpl &library_;
};

} // namespace

Parts widen_operation(Lanes &lanes, Instruction &original, const TargetLibraryInfoImpl &library) {
    return Widener(lanes, library).visit(original);
}

Widened widen_lane_operation(Lanes &lanes, CallInst &call) {
    if (callee_of(call) == ballot_function) {
        Value *votes =
            lanes.blend(lanes.CreateFreeze(lanes.vector(call.getArgOperand(0))), lanes.getFalse());
        return {lanes.CreateZExt(lanes.CreateBitCast(votes, lanes.getIntNTy(lanes.width())),
                                 call.getType())};
    }
    if (callee_of(call) != shuffle_function)
        return {};
    Value *values = lanes.CreateFreeze(lanes.vector(call.getArgOperand(0)));
    const auto pick = [&](unsigned lane) {
        Value *source = lanes.in_lane(call.getArgOperand(1), lanes.getInt32(lane));
        return lanes.CreateExtractElement(values, lanes.CreateAnd(source, lanes.width() - 1));
    };
    if (lanes.shapes().of(&call).is_uniform())
        return {pick(0)};
    return {.parts = lanes.from_lanes(to_vector(map_range(seq(lanes.width()), pick)))};
}

} // namespace pinion::compiler::simd
