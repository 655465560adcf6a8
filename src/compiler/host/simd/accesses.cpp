#include "compiler/host/simd/accesses.h"

#include "compiler/calls.h"
#include "compiler/host/simd/contiguity.h"
#include "compiler/host/simd/packing.h"
#include "compiler/host/simd/prefetch.h"
#include "compiler/host/simd/transpose.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

constexpr Align any_alignment{};

class Access {
public:
    Access(VectorBuilder &builder, Instruction &original)
        : builder_(builder), original_(original), address_(getLoadStorePointerOperand(&original)),
          variation_(builder.strides().of(address_)), type_(getLoadStoreType(&original)),
          element_(type_->isIntegerTy(1) ? builder.getInt8Ty() : type_->getScalarType()),
          count_(scalars_in(type_).size()),
          element_size_(static_cast<int64_t>(original.getDataLayout().getTypeStoreSize(element_))),
          is_packed_(is_packed(original)) {}

    Parts load() {
        if (!is_plain())
            return builder_.scalarize(original_);
        Parts parts = !variation_.stride ? load_without_stride()
                                         : builder_.branch_on_likely(
                                               is_regular(), [&] { return load_strided(); },
                                               [&] { return load_irregular(); });
        if (type_->isIntegerTy(1))
            parts[0] = builder_.CreateTrunc(parts[0], builder_.wide(type_));
        return parts;
    }

    void store() {
        if (variation_.is_uniform() && !original_.isAtomic())
            return store_last_lane();
        if (!is_plain()) {
            builder_.scalarize(original_);
        } else if (!variation_.stride) {
            store_without_stride();
        } else {
            builder_.branch_on_likely(
                builder_.CreateAnd(builder_.holds(address_), builder_.is_full()),
                [&] { return store_strided(), Parts(); },
                [&] { return store_irregular(), Parts(); });
        }
    }

private:
    // A loop that polls must read memory anew each time, which only a copy of the scalar access is
    // sure to do.
    bool is_plain() const {
        const bool polls =
            may_poll(original_) && builder_.strides().code().depth_of(original_.getParent()) != 0;
        return !original_.isAtomic() && !polls && !type_->isAggregateType() &&
               original_.getDataLayout().typeSizeEqualsStoreSize(element_) &&
               isPowerOf2_64(element_size_);
    }
    // x86 has masked accesses and gathers only for scalars of 4 and 8 bytes.
    bool is_word() const { return count_ == 1 && element_size_ >= 4; }
    bool takes_mask() const {
        return (count_ == 1 || is_packed_) && element_size_ >= 4 && is_contiguous();
    }
    bool is_contiguous() const { return variation_.stride == element_size_ * count_; }
    // Whether float4s are moved singly and transposed. AVX-512 does better on contiguous ones,
    // since it can shuffle two whole registers at once.
    bool goes_by_quads() const {
        return has_quads() && !(is_contiguous() && builder_.has_mask_registers());
    }
    bool has_quads() const { return !is_packed_ && fits_quads(builder_, type_); }
    bool is_reversed() const { return count_ == 1 && variation_.stride == -element_size_; }

    Value *start() { return builder_.first(address_); }
    Value *at_offset(uint64_t bytes) {
        return builder_.CreatePtrAdd(start(), builder_.getInt64(bytes));
    }
    Value *strided_address(uint64_t lane) { return at_offset(lane * *variation_.stride); }
    Value *flags() { return builder_.spread(builder_.flags_of(builder_.mask()), count_); }

    Value *is_regular() {
        return *variation_.stride == 0 || takes_mask()
                   ? builder_.holds(address_)
                   : builder_.CreateAnd(builder_.holds(address_), builder_.is_full());
    }

    Value *load_as(Type *type, Value *address) {
        return builder_.CreateAlignedLoad(type, address, any_alignment);
    }
    Type *stored_type() const { return type_->isVectorTy() ? type_ : element_; }

    Parts load_strided() {
        const int64_t stride = *variation_.stride;
        const unsigned width = builder_.width();
        if (stride == 0) {
            Value *common = load_as(stored_type(), start());
            return is_packed_ ? Parts{builder_.repeat(common)} : builder_.splat(common);
        }
        if (is_contiguous())
            prefetch_later_trip(builder_, original_, start());
        if (takes_mask() && builder_.mask())
            return {
                builder_.CreateMaskedLoad(builder_.wide(type_), start(), any_alignment, flags())};
        if (is_contiguous() && is_packed_)
            return {load_as(builder_.wide(type_), start())};
        if (is_reversed())
            return {builder_.CreateVectorReverse(
                load_as(builder_.wide(element_), strided_address(width - 1)))};
        const int64_t period = stride / element_size_;
        if (goes_by_quads() || stride % element_size_ != 0 || period < count_ || period > 4)
            return load_each([&](unsigned lane) { return strided_address(lane); });
        if (is_contiguous())
            return deinterleave(builder_,
                                load_as(FixedVectorType::get(element_, width * count_), start()),
                                count_, count_);
        return count_ == 1 ? Parts{load_with_gaps(static_cast<int>(period))}
                           : load_each([&](unsigned lane) { return strided_address(lane); });
    }

    // The gaps lie between addresses that are valid, and so are valid too. Nothing is read past the
    // last lane's element, so the second half is loaded a little early.
    Value *load_with_gaps(int period) {
        const auto half = static_cast<int>(builder_.width()) / 2;
        Type *span = FixedVectorType::get(element_, half * period);
        SmallVector<int, 16> order;
        for (int lane = 0; lane < 2 * half; ++lane)
            order.push_back(lane * period + (lane < half ? 0 : period - 1));
        Value *low = load_as(span, start());
        Value *high = load_as(span, at_offset(((half - 1) * period + 1) * element_size_));
        return builder_.CreateShuffleVector(low, high, order);
    }

    Parts load_each(function_ref<Value *(unsigned)> address) {
        SmallVector<Value *, 16> values;
        for (const unsigned lane : seq(builder_.width())) {
            Value *own = address(lane);
            prefetch_along_row(builder_, original_, own);
            values.push_back(load_as(stored_type(), own));
        }
        if (is_packed_)
            return {concatenateVectors(builder_, values)};
        return has_quads() ? parts_of_quads(builder_, values) : builder_.from_lanes(values);
    }

    // Inactive lanes get an address that does no harm, which costs less than a branch for each. An
    // offset that all share is added to each lane's base, since a loop may then hoist the bases.
    std::function<Value *(unsigned)> scattered_addresses() {
        auto *sum = dyn_cast<GetElementPtrInst>(address_);
        const bool shares_offset =
            sum && isa<LoadInst>(original_) && builder_.strides().code().defines(sum) &&
            all_of(sum->indices(), [&](Value *i) { return builder_.strides().of(i).is_uniform(); });
        Value *base = shares_offset ? sum->getPointerOperand() : address_;
        Value *bases = builder_.vector(base);
        if (builder_.mask())
            bases = builder_.blend(bases, shares_offset ? builder_.in_lane(base, last_lane())
                                                        : builder_.add_variable(stored_type()));
        return [=, this](unsigned lane) -> Value * {
            Value *own = builder_.CreateExtractElement(bases, lane);
            return !shares_offset ? own : builder_.copy(*sum, [&](Value *operand) {
                return operand == base ? own : builder_.first(operand);
            });
        };
    }

    Value *last_lane() {
        Value *bits = builder_.CreateZExt(builder_.bits_of(builder_.mask()), builder_.getInt64Ty());
        return builder_.CreateSub(
            builder_.getInt64(63),
            builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder_.getTrue()));
    }

    Parts load_scattered() {
        if (is_word())
            return {builder_.CreateMaskedGather(builder_.wide(element_), builder_.vector(address_),
                                                any_alignment, flags())};
        return load_each(scattered_addresses());
    }

    bool is_worth_testing() {
        return is_word() && may_be_contiguous(original_, builder_.strides());
    }

    Parts load_without_stride() {
        if (!is_worth_testing())
            return load_scattered();
        const Contiguity run = test_contiguity(builder_, original_);
        const auto load_run = [&] {
            prefetch_later_trip(builder_, original_, run.start);
            return Parts{builder_.CreateMaskedLoad(builder_.wide(element_), run.start,
                                                   any_alignment, flags())};
        };
        return builder_.branch_on(run.holds, load_run, [&] { return load_scattered(); });
    }

    // The fallback for a failed speculation or a partial mask. It is rare, so its code is kept
    // short.
    Parts load_irregular() {
        if (is_word())
            return load_scattered();
        Parts parts = builder_.scalarize(original_);
        if (is_packed_)
            return {interleave(builder_, parts)};
        parts[0] = builder_.CreateZExtOrBitCast(parts[0], builder_.wide(element_));
        return parts;
    }

    Parts stored_parts() {
        if (is_packed_)
            return {builder_.packed(original_.getOperand(0))};
        Parts parts = builder_.parts(original_.getOperand(0));
        parts[0] = builder_.CreateZExtOrBitCast(parts[0], builder_.wide(element_));
        return parts;
    }
    void store_at(Value *address, Value *value) {
        builder_.CreateAlignedStore(value, address, any_alignment);
    }

    void store_strided() {
        if (is_reversed())
            store_at(strided_address(builder_.width() - 1),
                     builder_.CreateVectorReverse(stored_parts()[0]));
        else if (is_contiguous() && !goes_by_quads())
            store_at(start(), interleave(builder_, stored_parts()));
        else
            store_each([&](unsigned lane) { return strided_address(lane); });
    }

    void store_each(function_ref<Value *(unsigned)> address) {
        const Parts vectors = is_packed_    ? unpack(builder_, stored_parts().front())
                              : has_quads() ? quads_of_parts(builder_, stored_parts())
                                            : Parts();
        for (const unsigned lane : seq(builder_.width()))
            store_at(address(lane), vectors.empty() ? builder_.in_lane(original_.getOperand(0),
                                                                       builder_.getInt32(lane))
                                                    : vectors[lane]);
    }

    void store_scattered() { store_each(scattered_addresses()); }

    void store_without_stride() {
        if (!is_worth_testing())
            return store_scattered();
        const Contiguity run = test_contiguity(builder_, original_);
        builder_.branch_on(
            builder_.CreateAnd(run.holds, builder_.is_full()),
            [&] { return store_at(run.start, stored_parts()[0]), Parts(); },
            [&] { return store_scattered(), Parts(); });
    }

    void store_irregular() {
        if (takes_mask() && variation_.is_exact())
            builder_.CreateMaskedStore(stored_parts()[0], start(), any_alignment, flags());
        else
            builder_.scalarize(original_);
    }

    // For a uniform address. The last active lane's value stays, as if the work-items had run in
    // order.
    void store_last_lane() {
        Value *last = last_lane();
        builder_.copy(original_, [&](Value *operand) { return builder_.in_lane(operand, last); });
    }

    VectorBuilder &builder_;
    Instruction &original_;
    Value *address_;
    Variation variation_;
    Type *type_;
    Type *element_;
    unsigned count_;
    int64_t element_size_;
    bool is_packed_;
};

// The reduction that merges several lanes' operands into one, and its identity.
std::optional<std::pair<RecurKind, APInt>> reduction_for(const AtomicRMWInst &atomic) {
    const unsigned bits = atomic.getType()->getScalarSizeInBits();
    switch (atomic.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return {{RecurKind::Add, APInt::getZero(bits)}};
    case AtomicRMWInst::Or: return {{RecurKind::Or, APInt::getZero(bits)}};
    case AtomicRMWInst::Xor: return {{RecurKind::Xor, APInt::getZero(bits)}};
    case AtomicRMWInst::And: return {{RecurKind::And, APInt::getAllOnes(bits)}};
    case AtomicRMWInst::UMax: return {{RecurKind::UMax, APInt::getZero(bits)}};
    case AtomicRMWInst::UMin: return {{RecurKind::UMin, APInt::getAllOnes(bits)}};
    case AtomicRMWInst::Max: return {{RecurKind::SMax, APInt::getSignedMinValue(bits)}};
    case AtomicRMWInst::Min: return {{RecurKind::SMin, APInt::getSignedMaxValue(bits)}};
    default: return std::nullopt;
    }
}

// The exclusive prefix sum over the lanes.
Value *exclusive_scan(VectorBuilder &builder, Value *values) {
    const auto width = static_cast<int>(builder.width());
    Value *sums = values;
    for (int distance = 1; distance < width; distance *= 2) {
        SmallVector<int, 16> order;
        for (int lane = 0; lane < width; ++lane)
            order.push_back(lane < distance ? width : lane - distance);
        sums = builder.CreateAdd(sums, builder.CreateShuffleVector(
                                           sums, Constant::getNullValue(sums->getType()), order));
    }
    return builder.CreateSub(sums, values);
}

} // namespace

Parts widen_load(VectorBuilder &builder, LoadInst &load) {
    return Access(builder, load).load();
}

void widen_store(VectorBuilder &builder, StoreInst &store) {
    Access(builder, store).store();
}

Parts widen_atomic(VectorBuilder &builder, AtomicRMWInst &atomic) {
    const auto reduction = reduction_for(atomic);
    if (reduction && builder.strides().of(atomic.getPointerOperand()).is_uniform() &&
        (atomic.use_empty() || atomic.getOperation() == AtomicRMWInst::Add)) {
        Value *values = builder.blend(builder.vector(atomic.getValOperand()),
                                      builder.getInt(reduction->second));
        Value *all = createSimpleTargetReduction(builder, values, reduction->first);
        Value *old = builder.copy(atomic, [&](Value *operand) {
            return operand == atomic.getValOperand() ? all : builder.first(operand);
        });
        return {builder.CreateAdd(builder.splat(old)[0], exclusive_scan(builder, values))};
    }
    const auto unrolled = [&] {
        SmallVector<Value *, 16> old;
        for (const unsigned lane : seq(builder.width()))
            old.push_back(builder.copy(atomic, [&](Value *operand) {
                return builder.in_lane(operand, builder.getInt32(lane));
            }));
        return builder.from_lanes(old);
    };
    return builder.branch_on_likely(builder.is_full(), unrolled,
                                    [&] { return builder.scalarize(atomic); });
}

} // namespace pinion::compiler::simd
