#include "compiler/host/outlining.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// Build time is still linear at about these sizes. A call for each piece costs next to nothing.
constexpr size_t most_inline_regions = 48;
constexpr size_t instructions_in_a_piece = 1024;

// The extractor's analysis serves to move variables into the new function. That of an empty one
// moves none, and takes no time.
void extract(ArrayRef<BasicBlock *> blocks, bool may_have_variables) {
    Function &function = *blocks.front()->getParent();
    const std::unique_ptr<Function> empty(
        Function::Create(function.getFunctionType(), GlobalValue::InternalLinkage));
    CodeExtractor(blocks, nullptr, false, nullptr, nullptr, nullptr, false, may_have_variables)
        .extractCodeRegion(CodeExtractorAnalysisCache(*empty));
}

} // namespace

void outline_regions(std::vector<Row> &rows) {
    if (rows.size() <= most_inline_regions)
        return;
    for (Row &row : rows) {
        // The row takes its position along, or that could not stay in a register.
        row.position->moveBefore(row.before_loops->getFirstNonPHI());
        extract(row.blocks_of_loops(), true);
        row.position->moveBefore(&row.position->getFunction()->front().front());
    }
}

void outline_long_blocks(Module &module) {
    SmallVector<BasicBlock *> pieces;
    for (Function &function : module)
        for (BasicBlock &block : make_early_inc_range(function)) {
            if (block.size() <= 2 * instructions_in_a_piece)
                continue;
            // From the end, so that each instruction moves only once.
            const SmallVector<Instruction *> all(make_pointer_range(
                make_range(block.getFirstNonPHIOrDbgOrAlloca().getNonConst(), block.end())));
            block.splitBasicBlock(all.back());
            for (size_t end = all.size() - 1; end >= instructions_in_a_piece;)
                pieces.push_back(block.splitBasicBlock(all[end -= instructions_in_a_piece]));
        }
    for (BasicBlock *piece : pieces)
        extract(piece, false);
}

} // namespace pinion::compiler::host
