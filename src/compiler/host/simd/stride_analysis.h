// Stride analysis: how each value changes from one lane to the next. A value is uniform if its
// stride is 0, and varying if it has none.
#pragma once

#include "compiler/host/simd/schedule.h"

#include <llvm/IR/Instructions.h>

namespace pinion::compiler::simd {

struct Variation {
    /// Set if lane i has the first lane's value plus i strides, in the type's own arithmetic.
    std::optional<int64_t> stride;
    /// Whether the stride is only likely, so that a run-time check must confirm it.
    bool is_speculative = false;

    bool is_exact() const { return stride && !is_speculative; }
    bool is_uniform() const { return is_exact() && *stride == 0; }
    bool operator==(const Variation &) const = default;
};

/// Whether it is `sext`, or one of the forms that the optimiser gives that.
bool is_sign_extension(const llvm::Instruction &at);

/// The speculations whose failure makes the vector code bail out to a slower version, which starts
/// those work-items again. That is allowed only before any write to memory. After such a check the
/// stride is exact.
enum class BailOuts : uint8_t { none, on_sign_extensions, all };

/// One vectorised version of a work-item's code.
struct Version {
    unsigned width;
    /// Whether it runs under a mask, for the end of a row.
    bool is_masked = false;
    BailOuts bail_outs = BailOuts::none;
};

class StrideAnalysis {
public:
    StrideAnalysis(const ItemCode &code, Version version);

    Variation of(const llvm::Value *value) const;
    /// Whether the instruction adds a speculation of its own, such as that `min(x, n)` is x in all
    /// lanes.
    bool speculates_on(const llvm::Instruction &at) const { return speculations_.contains(&at); }
    /// Whether the code bails out if that speculation fails.
    bool bails_out_on(const llvm::Instruction &at) const { return speculations_.lookup(&at); }
    /// Whether the code may bail out even with ordinary indices, which are far from wrapping.
    bool bails_out_often() const;

    const ItemCode &code() const { return code_; }
    const Version &version() const { return version_; }
    const Schedule &schedule() const { return schedule_; }

private:
    struct History {
        llvm::BitVector has_effects, has_looped; // by block, as it starts
    };

    bool iterate();
    void propagate(llvm::BitVector &marks, unsigned block) const;
    Variation of_phi(const llvm::PHINode &phi) const;
    Variation derive(const llvm::Instruction &at, bool has_effects, bool has_looped);
    bool may_bail_out_on(const llvm::Instruction &at, bool has_looped) const;
    std::optional<int64_t> exact_stride(const llvm::Instruction &at) const;
    std::optional<int64_t> likely_stride(const llvm::Instruction &at) const;

    const ItemCode &code_;
    Version version_;
    Schedule schedule_;
    llvm::DenseMap<const llvm::Value *, Variation> variations_;
    llvm::DenseMap<const llvm::Instruction *, bool> speculations_;
    History history_;
};

} // namespace pinion::compiler::simd
