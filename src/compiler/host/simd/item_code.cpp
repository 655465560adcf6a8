#include "compiler/host/simd/item_code.h"

#include <llvm/ADT/PostOrderIterator.h>

namespace pinion::compiler::simd {

using namespace llvm;

ItemCode::ItemCode(BasicBlock &entry, BasicBlock &exit, Value &index, const LoopInfo &loops)
    : index_(index), loops_(loops) {
    SmallPtrSet<BasicBlock *, 32> seen{&exit};
    copy(post_order_ext(&entry, seen), std::back_inserter(blocks_));
    std::ranges::reverse(blocks_);
    blocks_.push_back(&exit);
    const auto number = [&] {
        for (const auto [position, block] : enumerate(blocks_))
            positions_[block] = static_cast<unsigned>(position);
    };
    number();

    // Sorting by the headers around a block, outermost first, gathers each loop at its header.
    DenseMap<BasicBlock *, SmallVector<unsigned, 4>> keys;
    for (BasicBlock *block : blocks_) {
        SmallVector<unsigned, 4> &key = keys[block] = {position_of(block)};
        for (const Loop *loop = loops.getLoopFor(block);
             loop && positions_.contains(loop->getHeader()); loop = loop->getParentLoop())
            key.insert(key.begin(), position_of(loop->getHeader()));
    }
    sort(blocks_, [&](BasicBlock *a, BasicBlock *b) { return keys[a] < keys[b]; });
    number();
}

bool ItemCode::defines(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction && positions_.contains(instruction->getParent());
}

unsigned ItemCode::depth_of(const BasicBlock *block) const {
    return loops_.getLoopDepth(block) - loops_.getLoopDepth(blocks_.front());
}

SmallVector<const Loop *> ItemCode::loops_around(const BasicBlock *block) const {
    SmallVector<const Loop *> around;
    for (const Loop *loop = loops_.getLoopFor(block); around.size() < depth_of(block);
         loop = loop->getParentLoop())
        around.push_back(loop);
    return around;
}

SmallVector<const Loop *> ItemCode::loops() const {
    SmallVector<const Loop *> own;
    for (const BasicBlock *block : blocks_)
        if (is_loop_header(block))
            own.push_back(loops_.getLoopFor(block));
    return own;
}

} // namespace pinion::compiler::simd
