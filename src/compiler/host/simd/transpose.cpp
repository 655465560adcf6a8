#include "compiler/host/simd/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// Transposes each square of four by four, within 16 bytes, where shuffles are cheapest.
Parts transpose_squares(VectorBuilder &builder, const Parts &rows) {
    const auto shuffle = [&](Value *a, Value *b, std::array<int, 4> pattern) {
        const auto width = static_cast<int>(builder.width());
        SmallVector<int, 16> order;
        for (int square = 0; square < width; square += 4)
            for (const int at : pattern)
                order.push_back(square + at % 4 + at / 4 * width);
        return builder.CreateShuffleVector(a, b, order);
    };
    Parts columns;
    for (const int half : {0, 2}) {
        const std::array pairs{half, half + 4, half + 1, half + 5};
        Value *upper = shuffle(rows[0], rows[1], pairs);
        Value *lower = shuffle(rows[2], rows[3], pairs);
        columns.push_back(shuffle(upper, lower, {0, 1, 4, 5}));
        columns.push_back(shuffle(upper, lower, {2, 3, 6, 7}));
    }
    return columns;
}

} // namespace

Value *concatenate(VectorBuilder &builder, const Parts &pieces) {
    return pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
}

Value *interleave(VectorBuilder &builder, const Parts &parts) {
    if (parts.size() == 1)
        return parts.front();
    return builder.CreateShuffleVector(concatenateVectors(builder, parts),
                                       createInterleaveMask(builder.width(), parts.size()));
}

Parts deinterleave(VectorBuilder &builder, Value *all, unsigned period, unsigned count) {
    if (period == 1)
        return {all};
    Parts parts;
    for (const unsigned part : seq(count))
        parts.push_back(
            builder.CreateShuffleVector(all, createStrideMask(part, period, builder.width())));
    return parts;
}

Parts unpack(VectorBuilder &builder, Value *packed) {
    const unsigned count = element_count(packed->getType()) / builder.width();
    Parts vectors;
    for (const unsigned lane : seq(builder.width()))
        vectors.push_back(
            builder.CreateShuffleVector(packed, createSequentialMask(lane * count, count, 0)));
    return vectors;
}

bool fits_quads(const VectorBuilder &builder, Type *type) {
    const auto *vector = dyn_cast<FixedVectorType>(type);
    return vector && vector->getNumElements() % 4 == 0 && vector->getScalarSizeInBits() == 32 &&
           builder.width() >= 4;
}

Parts parts_of_quads(VectorBuilder &builder, ArrayRef<Value *> vectors) {
    Parts parts;
    for (unsigned start = 0; start < element_count(vectors.front()->getType()); start += 4) {
        Parts rows;
        for (const unsigned row : seq(4U)) {
            Parts quads;
            for (unsigned lane = row; lane < builder.width(); lane += 4)
                quads.push_back(
                    builder.CreateShuffleVector(vectors[lane], createSequentialMask(start, 4, 0)));
            rows.push_back(concatenate(builder, quads));
        }
        append_range(parts, transpose_squares(builder, rows));
    }
    return parts;
}

Parts quads_of_parts(VectorBuilder &builder, const Parts &parts) {
    SmallVector<Parts, 16> quads(builder.width());
    for (size_t start = 0; start < parts.size(); start += 4) {
        const Parts rows = transpose_squares(builder, Parts(ArrayRef(parts).slice(start, 4)));
        for (const unsigned lane : seq(builder.width()))
            quads[lane].push_back(builder.CreateShuffleVector(
                rows[lane % 4], createSequentialMask(lane / 4 * 4, 4, 0)));
    }
    return Parts(map_range(quads, [&](const Parts &own) { return concatenate(builder, own); }));
}

} // namespace pinion::compiler::simd
