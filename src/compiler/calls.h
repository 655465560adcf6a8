// The calls that lowering leaves for a target layer to replace.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace pinion::compiler {

inline constexpr llvm::StringLiteral barrier_function = "__pinion_barrier";

// All that a target supplies for sub-groups; builtins/sub_group.h declares them.
inline constexpr llvm::StringLiteral shuffle_function = "__pinion_shuffle";
inline constexpr llvm::StringLiteral ballot_function = "__pinion_ballot";
inline constexpr llvm::StringLiteral lane_barrier_function = "__pinion_lane_barrier";

/// On the host, stands at the top of a loop in which a work-item may be suspended. Its argument is
/// what a trip costs, of `simd::first_turn`.
inline constexpr llvm::StringLiteral yield_function = "__pinion_yield";

inline constexpr llvm::StringLiteral printf_function = "printf";

/// LLVM's synchronisation scopes beside its default, the system. These are the names that AMD's
/// back end uses.
inline constexpr llvm::StringLiteral group_scope = "workgroup", device_scope = "agent";

/// A call that stands for a work-item function, such as get_local_id(1). It gives 64 bits.
struct Query {
    enum What : uint8_t {
        global_id,
        global_size,
        global_offset,
        local_id,
        local_size,
        group_id,
        num_groups,
        local_linear_id,
        sub_group_id,
        sub_group_lane,
        sub_group_size, // of a whole one
        work_dim,
        vector_lane, // on the host, the place among the work-items that run at once
        item_index   // on the host, the place in the order in which a group's work-items run
    };

    What what;
    unsigned dimension = 0;

    /// Whether the answer depends on how the grid is cut into work-groups.
    bool shows_groups() const { return what >= local_id && what <= sub_group_lane; }

    static std::optional<Query> of(const llvm::Value &value);
    llvm::Value *ask(llvm::IRBuilder<> &builder) const;
};

/// Empty for anything but a direct call.
llvm::StringRef callee_of(const llvm::Value &value);
bool is_barrier(const llvm::Value &value);
bool is_lane_operation(const llvm::Value &value);
/// Whether it reports a fault of a checked kernel. That is rare, and harmless to repeat.
bool is_report(const llvm::Value &value);
/// Whether a loop round the instruction could be waiting for another work-item's write.
bool may_poll(const llvm::Instruction &instruction);

/// Fails the build with an error at the instruction's line.
[[noreturn]] void fail_at(const llvm::Instruction &instruction, const std::string &message);

/// Puts a value in an instruction's place.
void replace(llvm::Instruction &instruction, llvm::Value *value);

} // namespace pinion::compiler
