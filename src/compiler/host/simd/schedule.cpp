#include "compiler/host/simd/schedule.h"

namespace pinion::compiler::simd {

using namespace llvm;

Schedule::Schedule(const ItemCode &code)
    : code_(code), splits_(static_cast<unsigned>(code.blocks().size())),
      waiting_(code.blocks().size(), splits_) {}

void Schedule::split_at(unsigned block) {
    splits_.set(block);
    for (unsigned start = block, changed = 1; changed; start = 0) {
        changed = 0;
        for (unsigned from = start; from + 1 < waiting_.size(); ++from) {
            changed |= pass_on(waiting_[from]);
            if (splits_[from]) {
                changed |= pass_on(waiting_after_split(from));
                continue;
            }
            for (const BasicBlock *to : successors(code_.blocks()[from]))
                changed |= pass_on(BitVector(waiting_[from]).set(code_.position_of(to)));
        }
    }
}

// The first of these blocks runs while the others wait. True if that is news.
bool Schedule::pass_on(BitVector blocks) {
    if (blocks.none())
        return false;
    BitVector &known = waiting_[blocks.find_first()];
    blocks.reset(blocks.find_first());
    const bool is_news = blocks.test(known);
    known |= blocks;
    return is_news;
}

BitVector Schedule::waiting_after_split(unsigned block) const {
    BitVector blocks = waiting_[block];
    for (const BasicBlock *to : successors(code_.blocks()[block]))
        blocks.set(code_.position_of(to));
    return blocks;
}

bool Schedule::merges_at(unsigned block) const {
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

Schedule::Step Schedule::after_split(unsigned block) const {
    return first_of(waiting_after_split(block));
}

} // namespace pinion::compiler::simd
