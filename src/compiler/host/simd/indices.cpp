#include "compiler/host/simd/indices.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace pinion::compiler::simd {

using namespace llvm;
using namespace PatternMatch;

namespace {

// Each wide value is defined beside its narrow one, which keeps the loops in LCSSA form.
class Promoter {
public:
    explicit Promoter(const StrideAnalysis &strides)
        : strides_(strides), code_(strides.code()), start_(*code_.blocks().front()),
          wide_(Type::getInt64Ty(start_.getContext())) {}

    void run() {
        SmallVector<Instruction *> extensions;
        for (BasicBlock *block : code_.blocks())
            for (Instruction &at : *block)
                if (at.getType() == wide_ && strides_.speculates_on(at) && is_sign_extension(at))
                    extensions.push_back(&at);
        SmallVector<std::pair<Instruction *, TrackingVH<Value>>> replacements;
        for (Instruction *extension : extensions) {
            if (isa<CastInst>(extension))
                replacements.emplace_back(extension, promote(extension->getOperand(0)));
            else if (needs_only_id(extension->getOperand(0)))
                hoist(extension);
        }
        for (const auto &[extension, wide] : replacements) {
            extension->replaceAllUsesWith(wide);
            extension->eraseFromParent();
        }
    }

private:
    Value *promote(Value *narrow) {
        if (Value *known = promoted_.lookup(narrow))
            return known;
        if (isa<UndefValue>(narrow))
            return UndefValue::get(wide_);
        Value *wide = nullptr;
        auto *operation = dyn_cast<Instruction>(narrow);
        if (strides_.of(narrow).stride.value_or(0) == 0)
            wide = extend(narrow);
        else if (auto *phi = dyn_cast<PHINode>(narrow); phi && !is_wrapping_counter(*phi))
            wide = promote_phi(*phi);
        else if (const std::optional<Instruction::BinaryOps> opcode = exact_operation(*operation))
            wide = promote_operation(*operation, *opcode);
        else if (match(narrow, m_NSWTrunc(m_Value(wide))) && wide->getType() == wide_)
            return wide;
        else
            wide = extend(needs_only_id(narrow) ? hoist(operation) : narrow);
        return promoted_[narrow] = wide;
    }

    // The opcode of an operation whose result, unless it is poison, is the same in any wider type.
    static std::optional<Instruction::BinaryOps> exact_operation(Instruction &at) {
        if (match(&at, m_DisjointOr(m_Value(), m_Value())))
            return Instruction::Add;
        if (isa<BinaryOperator>(at) && isa<OverflowingBinaryOperator>(at) && at.hasNoSignedWrap())
            return cast<BinaryOperator>(at).getOpcode();
        return std::nullopt;
    }

    // Whether it is a loop counter that may wrap, as an int does in `i += get_global_size(0)`.
    // Promoting one gains nothing, since it would still be checked in every trip.
    static bool is_wrapping_counter(PHINode &phi) {
        BinaryOperator *next = nullptr;
        Value *start = nullptr;
        Value *step = nullptr;
        return matchSimpleRecurrence(&phi, next, start, step) && !exact_operation(*next);
    }

    Value *promote_operation(Instruction &narrow, Instruction::BinaryOps opcode) {
        Value *left = promote(narrow.getOperand(0));
        Value *right = promote(narrow.getOperand(1));
        // Promoting the operands may have reached this operation through a phi.
        Value *known = promoted_.lookup(&narrow);
        return known ? known : IRBuilder<>(&narrow).CreateBinOp(opcode, left, right);
    }

    Value *promote_phi(PHINode &narrow) {
        PHINode *wide = IRBuilder<>(&narrow).CreatePHI(wide_, narrow.getNumIncomingValues());
        promoted_[&narrow] = wide;
        for (const auto [value, from] : zip(narrow.incoming_values(), narrow.blocks()))
            wide->addIncoming(promote(value), from);
        return wide;
    }

    Value *extend(Value *narrow) {
        const BasicBlock::iterator place =
            code_.defines(narrow) ? *cast<Instruction>(narrow)->getInsertionPointAfterDef()
                                  : start_.getFirstInsertionPt();
        return IRBuilder<>(&*place).CreateSExt(narrow, wide_);
    }

    // Whether a value follows from the index and the group's values, with no speculation on the
    // way.
    bool needs_only_id(const Value *value) {
        if (!code_.defines(value) || cast<Instruction>(value)->getParent() == &start_)
            return true;
        if (const auto known = needs_only_id_.find(value); known != needs_only_id_.end())
            return known->second;
        const auto *at = cast<Instruction>(value);
        const bool answer = isa<BinaryOperator, CastInst>(at) && !at->isIntDivRem() &&
                            !strides_.speculates_on(*at) &&
                            all_of(at->operands(), [&](Value *op) { return needs_only_id(op); });
        return needs_only_id_[value] = answer;
    }

    Instruction *hoist(Instruction *at) {
        if (at->getParent() == &start_)
            return at;
        for (Value *operand : at->operands())
            if (code_.defines(operand))
                hoist(cast<Instruction>(operand));
        at->moveBefore(start_.getTerminator());
        return at;
    }

    const StrideAnalysis &strides_;
    const ItemCode &code_;
    BasicBlock &start_; // has no effects
    Type *wide_;
    DenseMap<const Value *, Value *> promoted_;
    DenseMap<const Value *, bool> needs_only_id_;
};

} // namespace

void promote_indices(const StrideAnalysis &strides) {
    Promoter(strides).run();
}

} // namespace pinion::compiler::simd
