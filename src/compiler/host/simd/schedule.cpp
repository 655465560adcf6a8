#include "compiler/host/simd/schedule.h"

namespace pinion::compiler::simd {

using namespace llvm;

Schedule::Schedule(const ItemCode &code)
    : code_(code), divergent_(static_cast<unsigned>(code.blocks().size())),
      waiting_(code.blocks().size(), divergent_) {}

void Schedule::mark_divergent(unsigned block) {
    divergent_.set(block);
    for (unsigned start = block, changed = 1; changed; start = 0) {
        changed = 0;
        for (unsigned from = start; from + 1 < waiting_.size(); ++from) {
            changed |= propagate(waiting_[from]);
            if (divergent_[from]) {
                changed |= propagate(waiting_after_divergence(from));
                continue;
            }
            for (const BasicBlock *to : successors(code_.blocks()[from]))
                changed |= propagate(BitVector(waiting_[from]).set(code_.position_of(to)));
        }
    }
}

// Records that the first of these blocks runs while lanes wait at the others. True if that changed
// anything.
bool Schedule::propagate(BitVector blocks) {
    if (blocks.none())
        return false;
    BitVector &known = waiting_[blocks.find_first()];
    blocks.reset(blocks.find_first());
    const bool changed = blocks.test(known);
    known |= blocks;
    return changed;
}

BitVector Schedule::waiting_after_divergence(unsigned block) const {
    BitVector blocks = waiting_[block];
    for (const BasicBlock *to : successors(code_.blocks()[block]))
        blocks.set(code_.position_of(to));
    return blocks;
}

bool Schedule::reconverges_at(unsigned block) const {
    return any_of(predecessors(code_.blocks()[block]),
                  [&](const BasicBlock *from) { return waiting_[code_.position_of(from)][block]; });
}

Schedule::Step Schedule::first_of(const BitVector &blocks) {
    return {static_cast<unsigned>(blocks.find_first()), blocks.count() == 1};
}

Schedule::Step Schedule::after_edge(unsigned from, unsigned to) const {
    const unsigned first = first_of(BitVector(waiting_[from]).set(to)).block;
    return {first, first == to};
}

Schedule::Step Schedule::after_divergence(unsigned block) const {
    return first_of(waiting_after_divergence(block));
}

} // namespace pinion::compiler::simd
