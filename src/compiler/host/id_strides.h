// An early estimate of how a kernel's values change from one work-item to its neighbour.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace pinion::compiler::host {

/// The estimate ignores wrapping and divergence, so it may steer a choice but prove nothing.
class IdStrides {
public:
    /// The neighbour is the next work-item along `dimension`.
    IdStrides(const llvm::Function &kernel, unsigned dimension);

    /// 0 if the value is the same for both, and nothing if no constant separates them.
    std::optional<int64_t> of(const llvm::Value *value) const;

private:
    std::optional<int64_t> derive(const llvm::Instruction &at) const;

    unsigned dimension_;
    llvm::DenseMap<const llvm::Value *, std::optional<int64_t>> strides_;
};

} // namespace pinion::compiler::host
