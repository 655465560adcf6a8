#include "formats/spirv_expansion.h"

#include "support/error.h"

#include <algorithm>
#include <array>

namespace pinion::spirv {
namespace {

constexpr uint32_t device_scope = 1;
constexpr uint32_t full_fence = 0x310; // sequentially consistent, in local and global memory

constexpr size_t max_copied_members = 1 << 18, max_copy_depth = 64;

// A mask of memory operands, and the words that its bits call for. Empty if there is none.
std::span<uint32_t> first_memory_operands(std::span<uint32_t> words) {
    constexpr uint32_t aligned = 2;
    return words.first(words.empty() ? 0
                                     : std::min<size_t>(words.size(), words[0] & aligned ? 2 : 1));
}

} // namespace

// Only an instruction that has a result starts with a type that is already declared.
Expansion::Expansion(const Module &module, Writer &writer) : writer_(writer) {
    for (const Instruction &at : module.instructions()) {
        if (is_type(at.opcode))
            definitions_[at[0]] = &at;
        else if (at.operands.size() >= 2 && definitions_.contains(at[0]) &&
                 is_type(definition_of(at[0]).opcode))
            definitions_.emplace(at[1], &at);
    }
}

void Expansion::add(const Instruction &at) {
    switch (at.opcode) {
    case op_memory_barrier:
        return writer_.add(at.opcode,
                           {constant_or(at[0], device_scope), constant_or(at[1], full_fence)});
    case op_control_barrier:
        return writer_.add(
            at.opcode, {at[0], constant_or(at[1], device_scope), constant_or(at[2], full_fence)});
    case op_i_add_carry:
    case op_i_sub_borrow:
        return is_pair_of_scalars(at[0]) ? add_with_overflow(at) : writer_.add(at);
    case op_composite_construct: // it crashes if the members are not constants
        return lists_each_member(at) ? add_as_insertions(at[0], at[1], at.operands.subspan(2))
                                     : writer_.add(at);
    case op_copy_logical: return add_logical_copy(at[0], at[1], at[2], type_of(at[2]), 0);
    case op_copy_memory:
    case op_copy_memory_sized: return add_memory_copy(at);
    case op_ptr_equal:
    case op_ptr_not_equal:
        return writer_.add(at.opcode == op_ptr_equal ? op_i_equal : op_i_not_equal,
                           {at[0], at[1], address_of(at[2]), address_of(at[3])});
    case op_ptr_diff: return add_pointer_difference(at);
    default: writer_.add(at);
    }
}

const Instruction &Expansion::definition_of(uint32_t id) const {
    const auto found = definitions_.find(id);
    if (found == definitions_.end())
        fail(PI_ERROR_INVALID_BINARY, "the SPIR-V uses %{} as a type or a value, but it is neither",
             id);
    return *found->second;
}

// llvm-spirv aborts on a barrier whose scope or semantics is not a constant, as happens at -O0.
// Such an operand is replaced by the strongest value, which is always correct.
uint32_t Expansion::constant_or(uint32_t id, uint32_t strongest) {
    const uint16_t opcode = definition_of(id).opcode;
    return opcode == op_constant || opcode == op_constant_null ? id
                                                               : writer_.constant(32, strongest);
}

// A vector may be constructed from shorter vectors instead.
bool Expansion::lists_each_member(const Instruction &construction) const {
    if (construction.operands.size() <= 2 || !definitions_.contains(construction[0]))
        return false; // an extension's type is not among the definitions
    const Instruction &type = definition_of(construction[0]);
    return type.opcode != op_type_vector || type[2] == construction.operands.size() - 2;
}

void Expansion::add_as_insertions(uint32_t type, uint32_t result,
                                  std::span<const uint32_t> members) {
    uint32_t so_far = members.empty() ? result : writer_.new_id();
    writer_.add(op_undef, {type, so_far});
    for (uint32_t i = 0; i < members.size(); ++i) {
        const uint32_t next = i + 1 == members.size() ? result : writer_.new_id();
        writer_.add(op_composite_insert, {type, next, members[i], so_far, i});
        so_far = next;
    }
}

bool Expansion::is_pair_of_scalars(uint32_t type) const {
    const Instruction &pair = definition_of(type);
    return pair.opcode == op_type_struct && pair.operands.size() == 3 &&
           definition_of(pair[1]).opcode == op_type_int && definition_of(pair[1])[1] <= 64;
}

// DPC++ emits OpIAddCarry and OpISubBorrow for a test of unsigned overflow. The carry is an
// integer, except that DPC++ 2024 makes it a bool.
void Expansion::add_with_overflow(const Instruction &at) {
    const bool adds = at.opcode == op_i_add_carry;
    const Instruction &pair = definition_of(at[0]);
    const uint32_t type = pair[1], bits = definition_of(type)[1], a = at[2], b = at[3];
    const uint32_t value = writer_.compute(adds ? op_i_add : op_i_sub, type, {a, b});
    uint32_t carry = writer_.compute(op_u_less_than, writer_.bool_type(), {adds ? value : a, b});
    if (pair[2] != writer_.bool_type())
        carry = writer_.compute(op_select, type,
                                {carry, writer_.constant(bits, 1), writer_.constant(bits, 0)});
    add_as_insertions(at[0], at[1], std::array{value, carry});
}

// The two types are structs or arrays of the same shape, so the copy goes member by member.
void Expansion::add_logical_copy(uint32_t type, uint32_t result, uint32_t value,
                                 uint32_t value_type, size_t depth) {
    const Instruction &to = definition_of(type), &from = definition_of(value_type);
    const bool is_array = to.opcode == op_type_array;
    if (to.opcode != from.opcode || !(is_array || to.opcode == op_type_struct))
        fail(PI_ERROR_INVALID_BINARY, "the SPIR-V copies between the unlike types %{} and %{}",
             value_type, type);
    const size_t count = is_array ? definition_of(to[2])[2] : to.operands.size() - 1;
    copied_members_ += count;
    if (copied_members_ > max_copied_members || depth == max_copy_depth)
        fail(PI_ERROR_INVALID_BINARY,
             "the SPIR-V's OpCopyLogical instructions copy over {} members, or nest over {} deep",
             max_copied_members, max_copy_depth);
    std::vector<uint32_t> members;
    for (uint32_t i = 0; i < count; ++i) {
        const size_t at = is_array ? 1 : 1 + i;
        const uint32_t member = writer_.compute(op_composite_extract, from[at], {value, i});
        members.push_back(to[at] == from[at] ? member : writer_.new_id());
        if (to[at] != from[at])
            add_logical_copy(to[at], members.back(), member, from[at], depth + 1);
    }
    add_as_insertions(type, result, members);
}

// From SPIR-V 1.4 the target and the source may each have memory operands. A sized copy is left
// with what holds for both.
void Expansion::add_memory_copy(const Instruction &at) {
    constexpr uint32_t is_volatile = 1;
    const size_t fixed = at.opcode == op_copy_memory ? 2 : 3;
    std::vector<uint32_t> operands{at[0], at[1], at[fixed - 1]};
    const std::span for_target = first_memory_operands(at.operands.subspan(fixed));
    const std::span second = first_memory_operands(at.operands.subspan(fixed + for_target.size()));
    if (at.opcode == op_copy_memory_sized) {
        if (second.empty())
            return writer_.add(at);
        operands.push_back((for_target[0] | second[0]) & is_volatile);
        return writer_.add(at.opcode, std::move(operands));
    }
    const auto with = [](std::vector<uint32_t> start, std::span<uint32_t> more) {
        start.insert(start.end(), more.begin(), more.end());
        return start;
    };
    const uint32_t value = writer_.compute(op_load, definition_of(type_of(at[1]))[2],
                                           with({at[1]}, second.empty() ? for_target : second));
    writer_.add(op_store, with({at[0], value}, for_target));
}

uint32_t Expansion::address_of(uint32_t pointer) {
    return writer_.compute(op_convert_ptr_to_u, writer_.int_type(64), {pointer});
}

// The size of an element is the distance to the next one, which the optimiser folds.
void Expansion::add_pointer_difference(const Instruction &at) {
    const uint32_t wide = writer_.int_type(64), start = address_of(at[3]);
    const auto bytes_to = [&](uint32_t pointer) {
        return writer_.compute(op_i_sub, wide, {address_of(pointer), start});
    };
    const uint32_t bytes = bytes_to(at[2]);
    const uint32_t size = bytes_to(
        writer_.compute(op_ptr_access_chain, type_of(at[3]), {at[3], writer_.constant(64, 1)}));
    if (at[0] == wide)
        writer_.add(op_s_div, {wide, at[1], bytes, size});
    else
        writer_.add(op_s_convert, {at[0], at[1], writer_.compute(op_s_div, wide, {bytes, size})});
}

} // namespace pinion::spirv
