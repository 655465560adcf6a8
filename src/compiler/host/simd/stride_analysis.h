// How each value changes from one lane to the next.
#pragma once

#include "compiler/host/simd/schedule.h"

#include <llvm/IR/Instructions.h>

namespace pinion::compiler::simd {

struct Shape {
    /// Set if lane i has the first lane's value plus i strides, in the type's own arithmetic.
    std::optional<int64_t> stride;
    /// The stride is only likely. A test at run time says whether it holds.
    bool is_guess = false;

    bool is_exact() const { return stride && !is_guess; }
    bool is_uniform() const { return is_exact() && *stride == 0; }
    bool operator==(const Shape &) const = default;
};

/// Whether it is `sext`, or one of the forms that the optimiser gives that.
bool is_sign_extension(const llvm::Instruction &at);

/// The guesses on which code may give up, so long as it has changed no memory. What follows such a
/// guess can rely on it.
enum class Bets : uint8_t { none, on_sign_extensions, all };

/// One vector form of the code.
struct Version {
    unsigned width;
    /// Whether it runs under a mask, for the end of a row.
    bool is_partial = false;
    Bets bets = Bets::none;
};

class Shapes {
public:
    Shapes(const ItemCode &code, Version version);

    Shape of(const llvm::Value *value) const;
    /// Whether the instruction adds a guess of its own, such as that `min(x, n)` is x in all lanes.
    bool guesses(const llvm::Instruction &at) const { return guesses_.contains(&at); }
    /// Whether the code gives up if that guess fails.
    bool bets_on(const llvm::Instruction &at) const { return guesses_.lookup(&at); }
    /// Whether it may give up with ordinary indices, which are far from wrapping.
    bool gives_up_often() const;

    const ItemCode &code() const { return code_; }
    const Version &version() const { return version_; }
    const Schedule &schedule() const { return schedule_; }

private:
    struct History {
        llvm::BitVector has_effects, has_looped; // by block, as it starts
    };

    bool sweep();
    void pass_on(llvm::BitVector &marks, unsigned block) const;
    Shape of_phi(const llvm::PHINode &phi) const;
    Shape derive(const llvm::Instruction &at, bool has_effects, bool has_looped);
    bool may_bet_on(const llvm::Instruction &at, bool has_looped) const;
    std::optional<int64_t> exact_stride(const llvm::Instruction &at) const;
    std::optional<int64_t> likely_stride(const llvm::Instruction &at) const;
    std::optional<int64_t> stride_of_address(const llvm::GetElementPtrInst &address) const;

    const ItemCode &code_;
    Version version_;
    Schedule schedule_;
    llvm::DenseMap<const llvm::Value *, Shape> shapes_;
    llvm::DenseMap<const llvm::Instruction *, bool> guesses_;
    History history_;
};

} // namespace pinion::compiler::simd
