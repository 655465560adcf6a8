#include "compiler/host/simd/accesses.h"

#include "compiler/calls.h"
#include "compiler/host/simd/prefetch.h"
#include "compiler/host/simd/transpose.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

constexpr Align any_alignment{};

class Access {
public:
    Access(Lanes &lanes, Instruction &original)
        : lanes_(lanes), original_(original), address_(getLoadStorePointerOperand(&original)),
          shape_(lanes.shapes().of(address_)), type_(getLoadStoreType(&original)),
          element_(type_->isIntegerTy(1) ? lanes.getInt8Ty() : type_->getScalarType()),
          count_(scalars_in(type_).size()),
          element_size_(static_cast<int64_t>(original.getDataLayout().getTypeStoreSize(element_))) {
    }

    Parts load() {
        if (!is_plain())
            return lanes_.one_by_one(original_);
        Parts parts = !shape_.stride ? load_scattered()
                                     : lanes_.either(
                                           is_regular(), [&] { return load_strided(); },
                                           [&] { return load_irregular(); });
        if (type_->isIntegerTy(1))
            parts[0] = lanes_.CreateTrunc(parts[0], lanes_.wide(type_));
        return parts;
    }

    void store() {
        if (shape_.is_uniform() && !original_.isAtomic())
            return store_last_lane();
        if (!is_plain()) {
            lanes_.one_by_one(original_);
        } else if (!shape_.stride) {
            store_scattered();
        } else {
            lanes_.either(
                lanes_.CreateAnd(lanes_.holds(address_), lanes_.is_full()),
                [&] { return store_strided(), Parts(); },
                [&] { return store_irregular(), Parts(); });
        }
    }

private:
    // A loop that polls must read memory anew each time, which only the original is sure to do.
    bool is_plain() const {
        const bool polls =
            may_poll(original_) && lanes_.shapes().code().depth_of(original_.getParent()) != 0;
        return !original_.isAtomic() && !polls && !type_->isAggregateType() &&
               original_.getDataLayout().typeSizeEqualsStoreSize(element_) &&
               isPowerOf2_64(element_size_);
    }
    // The processor has masked and gathering forms for these.
    bool is_word() const { return count_ == 1 && element_size_ >= 4; }
    bool is_packed() const { return shape_.stride == element_size_ * count_; }
    // Only AVX-512 can shuffle two whole registers at once.
    bool goes_by_quads() const {
        return is_quad(type_) && !(is_packed() && lanes_.has_mask_registers());
    }
    bool is_reversed() const { return count_ == 1 && shape_.stride == -element_size_; }

    Value *start() { return lanes_.first(address_); }
    Value *at_offset(uint64_t bytes) {
        return lanes_.CreatePtrAdd(start(), lanes_.getInt64(bytes));
    }
    Value *strided_address(uint64_t lane) { return at_offset(lane * *shape_.stride); }
    Value *flags() { return lanes_.flags_of(lanes_.mask()); }

    Value *is_regular() {
        const bool takes_mask = *shape_.stride == 0 || (is_word() && is_packed());
        return takes_mask ? lanes_.holds(address_)
                          : lanes_.CreateAnd(lanes_.holds(address_), lanes_.is_full());
    }

    Value *load_as(Type *type, Value *address) {
        return lanes_.CreateAlignedLoad(type, address, any_alignment);
    }
    Type *stored_type() const { return type_->isVectorTy() ? type_ : element_; }

    Parts load_strided() {
        const int64_t stride = *shape_.stride;
        const unsigned width = lanes_.width();
        if (stride == 0)
            return lanes_.splat(load_as(stored_type(), start()));
        if (is_packed())
            prefetch_later_trip(lanes_, address_);
        if (is_word() && is_packed() && lanes_.mask())
            return {
                lanes_.CreateMaskedLoad(lanes_.wide(element_), start(), any_alignment, flags())};
        if (is_reversed())
            return {lanes_.CreateVectorReverse(
                load_as(lanes_.wide(element_), strided_address(width - 1)))};
        const int64_t period = stride / element_size_;
        if (goes_by_quads() || stride % element_size_ != 0 || period < count_ || period > 4)
            return load_each([&](unsigned lane) { return strided_address(lane); });
        if (is_packed())
            return deinterleave(lanes_,
                                load_as(FixedVectorType::get(element_, width * count_), start()),
                                count_, count_);
        return count_ == 1 ? Parts{load_with_gaps(static_cast<int>(period))}
                           : load_each([&](unsigned lane) { return strided_address(lane); });
    }

    // The gaps lie between addresses that are valid, and so are valid too. Nothing is read past the
    // last lane's element, so the second half is loaded a little early.
    Value *load_with_gaps(int period) {
        const auto half = static_cast<int>(lanes_.width()) / 2;
        Type *span = FixedVectorType::get(element_, half * period);
        SmallVector<int, 16> order;
        for (int lane = 0; lane < 2 * half; ++lane)
            order.push_back(lane * period + (lane < half ? 0 : period - 1));
        Value *low = load_as(span, start());
        Value *high = load_as(span, at_offset(((half - 1) * period + 1) * element_size_));
        return lanes_.CreateShuffleVector(low, high, order);
    }

    Parts load_each(function_ref<Value *(unsigned)> address) {
        SmallVector<Value *, 16> values;
        for (const unsigned lane : seq(lanes_.width()))
            values.push_back(load_as(stored_type(), address(lane)));
        return is_quad(type_) ? parts_of_quads(lanes_, values) : lanes_.from_lanes(values);
    }

    // Idle lanes are sent to a spare place, which costs less than a branch for each.
    Value *safe_addresses() {
        Value *addresses = lanes_.vector(address_);
        return lanes_.mask() ? lanes_.blend(addresses, lanes_.add_variable(stored_type()))
                             : addresses;
    }

    Parts load_scattered() {
        if (is_word())
            return {lanes_.CreateMaskedGather(lanes_.wide(element_), lanes_.vector(address_),
                                              any_alignment, flags())};
        Value *addresses = safe_addresses();
        return load_each(
            [&](unsigned lane) { return lanes_.CreateExtractElement(addresses, lane); });
    }

    // For when a stride cannot be used after all, which is rare, and so is kept short.
    Parts load_irregular() {
        if (is_word())
            return load_scattered();
        Parts parts = lanes_.one_by_one(original_);
        parts[0] = lanes_.CreateZExtOrBitCast(parts[0], lanes_.wide(element_));
        return parts;
    }

    Parts stored_parts() {
        Parts parts = lanes_.parts(original_.getOperand(0));
        parts[0] = lanes_.CreateZExtOrBitCast(parts[0], lanes_.wide(element_));
        return parts;
    }
    void store_at(Value *address, Value *value) {
        lanes_.CreateAlignedStore(value, address, any_alignment);
    }

    void store_strided() {
        if (is_reversed())
            store_at(strided_address(lanes_.width() - 1),
                     lanes_.CreateVectorReverse(stored_parts()[0]));
        else if (is_packed() && !goes_by_quads())
            store_at(start(), interleave(lanes_, stored_parts()));
        else
            store_each([&](unsigned lane) { return strided_address(lane); });
    }

    void store_each(function_ref<Value *(unsigned)> address) {
        const Parts quads = is_quad(type_) ? quads_of_parts(lanes_, stored_parts()) : Parts();
        for (const unsigned lane : seq(lanes_.width()))
            store_at(address(lane),
                     quads.empty() ? lanes_.in_lane(original_.getOperand(0), lanes_.getInt32(lane))
                                   : quads[lane]);
    }

    void store_scattered() {
        Value *addresses = safe_addresses();
        store_each([&](unsigned lane) { return lanes_.CreateExtractElement(addresses, lane); });
    }

    void store_irregular() {
        if (is_word() && is_packed() && shape_.is_exact())
            lanes_.CreateMaskedStore(stored_parts()[0], start(), any_alignment, flags());
        else
            lanes_.one_by_one(original_);
    }

    // As if the work-items had run in order.
    void store_last_lane() {
        Value *bits = lanes_.CreateZExt(lanes_.bits_of(lanes_.mask()), lanes_.getInt64Ty());
        Value *last =
            lanes_.CreateSub(lanes_.getInt64(63),
                             lanes_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, lanes_.getTrue()));
        lanes_.copy(original_, [&](Value *operand) { return lanes_.in_lane(operand, last); });
    }

    Lanes &lanes_;
    Instruction &original_;
    Value *address_;
    Shape shape_;
    Type *type_;
    Type *element_;
    unsigned count_;
    int64_t element_size_;
};

// How several lanes' operands make one, with the operand that changes nothing.
std::optional<std::pair<RecurKind, APInt>> combination_for(const AtomicRMWInst &atomic) {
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

// Each lane's sum of the lanes before it.
Value *sums_before(Lanes &lanes, Value *values) {
    const auto width = static_cast<int>(lanes.width());
    Value *sums = values;
    for (int distance = 1; distance < width; distance *= 2) {
        SmallVector<int, 16> order;
        for (int lane = 0; lane < width; ++lane)
            order.push_back(lane < distance ? width : lane - distance);
        sums = lanes.CreateAdd(
            sums, lanes.CreateShuffleVector(sums, Constant::getNullValue(sums->getType()), order));
    }
    return lanes.CreateSub(sums, values);
}

} // namespace

Parts widen_load(Lanes &lanes, LoadInst &load) {
    return Access(lanes, load).load();
}

void widen_store(Lanes &lanes, StoreInst &store) {
    Access(lanes, store).store();
}

Parts widen_atomic(Lanes &lanes, AtomicRMWInst &atomic) {
    const auto combination = combination_for(atomic);
    if (combination && lanes.shapes().of(atomic.getPointerOperand()).is_uniform() &&
        (atomic.use_empty() || atomic.getOperation() == AtomicRMWInst::Add)) {
        Value *values =
            lanes.blend(lanes.vector(atomic.getValOperand()), lanes.getInt(combination->second));
        Value *all = createSimpleTargetReduction(lanes, values, combination->first);
        Value *old = lanes.copy(atomic, [&](Value *operand) {
            return operand == atomic.getValOperand() ? all : lanes.first(operand);
        });
        return {lanes.CreateAdd(lanes.splat(old)[0], sums_before(lanes, values))};
    }
    const auto unrolled = [&] {
        SmallVector<Value *, 16> old;
        for (const unsigned lane : seq(lanes.width()))
            old.push_back(lanes.copy(atomic, [&](Value *operand) {
                return lanes.in_lane(operand, lanes.getInt32(lane));
            }));
        return lanes.from_lanes(old);
    };
    return lanes.either(lanes.is_full(), unrolled, [&] { return lanes.one_by_one(atomic); });
}

} // namespace pinion::compiler::simd
