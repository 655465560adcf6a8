#include "formats/spirv_preparation.h"

#include "formats/spirv_check.h"
#include "formats/spirv_types.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <utility>

namespace pinion::spirv {
namespace {

// The function of OpenCL C that gives each built-in variable, by its number in SPIR-V.
const std::map<uint32_t, std::string> built_in_functions{
    {24, "get_num_groups"},
    {25, "get_local_size"},
    {26, "get_group_id"},
    {27, "get_local_id"},
    {28, "get_global_id"},
    {29, "get_local_linear_id"},
    {30, "get_work_dim"},
    {31, "get_global_size"},
    {32, "get_enqueued_local_size"},
    {33, "get_global_offset"},
    {34, "get_global_linear_id"},
    {36, "get_sub_group_size"},
    {37, "get_max_sub_group_size"},
    {38, "get_num_sub_groups"},
    {39, "get_enqueued_num_sub_groups"},
    {40, "get_sub_group_id"},
    {41, "get_sub_group_local_id"},
    {4416, "get_sub_group_eq_mask"},
    {4417, "get_sub_group_ge_mask"},
    {4418, "get_sub_group_gt_mask"},
    {4419, "get_sub_group_le_mask"},
    {4420, "get_sub_group_lt_mask"},
};

void check_addressing(const Module &module) {
    constexpr uint32_t physical_64 = 2;
    for (const Instruction &instruction : module.instructions())
        if (instruction.opcode == op_memory_model && instruction[0] != physical_64)
            fail(PI_ERROR_INVALID_BINARY, "the SPIR-V is not for OpenCL with 64-bit addresses");
}

void append_text(std::vector<uint32_t> &operands, const std::string &text) {
    const size_t start = operands.size();
    operands.resize(start + text.size() / 4 + 1);
    text.copy(reinterpret_cast<char *>(&operands[start]), text.size());
}

bool imports_non_semantic_set(const Instruction &at) {
    return at.opcode == op_ext_inst_import && at.text(1).starts_with("NonSemantic.");
}

class Preparation {
public:
    Preparation(const Module &module, DebugInfo debug_info)
        : drops_debug_info_(debug_info == DebugInfo::dropped),
          bytes_(module.bytes().substr(0, Module::header_size)), bound_(module.id_bound()),
          kernels_(kernel_parameters(module)) {
        for (const Instruction &instruction : module.instructions())
            note(instruction);
        for (const Instruction &instruction : module.instructions())
            if (!is_unwanted(instruction))
                rewrite(instruction);
        std::memcpy(&bytes_[Module::id_bound_offset], &bound_, sizeof bound_);
    }

    std::string take() { return std::move(bytes_); }

private:
    void note(const Instruction &at) {
        // llvm-spirv turns a function named spirv.llvm_memset into a call of LLVM's intrinsic, and
        // gets the intrinsic's name wrong. Without its name the function keeps its own body.
        const bool is_memset = at.opcode == op_name && at.text(1).starts_with("spirv.llvm_memset");
        if (is_memset || at.is_decoration(built_in) || at.is_decoration(host_access))
            renamed_.insert(at[0]);
        else if (drops_debug_info_ && imports_non_semantic_set(at))
            non_semantic_sets_.insert(at[0]);
        else if (at.opcode == op_type_int)
            int_types_[at[1]] = at[0];
        else if (at.opcode == op_type_vector)
            vector_widths_[at[0]] = at[2];
        else if (at.opcode == op_type_bool)
            bool_type_ = at[0];
        else if (at.opcode == op_type_struct && at.operands.size() == 3)
            pair_types_[at[0]] = {at[1], at[2]};
        else if (at.opcode == op_constant || at.opcode == op_constant_null)
            constants_.insert(at[1]);
    }

    // Translator 15 knows neither DPC++'s debug information nor its hints for caches.
    bool is_unwanted(const Instruction &at) const {
        constexpr uint32_t cache_controls = 6441;
        switch (at.opcode) {
        case op_capability: return at[0] == cache_controls;
        case op_extension:
            return (drops_debug_info_ && at.text(0) == "SPV_KHR_non_semantic_info") ||
                   at.text(0) == "SPV_INTEL_cache_controls";
        case op_ext_inst_import: return non_semantic_sets_.contains(at[0]);
        case op_ext_inst: return non_semantic_sets_.contains(at[2]);
        case op_string: return at.text(1).starts_with(type_list_prefix);
        case op_name: return renamed_.contains(at[0]);
        default:
            return at.is_decoration(cache_control_load) || at.is_decoration(cache_control_store) ||
                   (at.is_decoration(linkage_attributes) && renamed_.contains(at[0]));
        }
    }

    void rewrite(const Instruction &at) {
        constexpr uint32_t exported = 0;
        constexpr uint32_t imported = 1;
        if (at.opcode == op_function && device_scope_ == 0)
            add_constants();
        if (at.opcode == op_name || at.opcode == op_decorate || at.opcode == op_type_void)
            add_type_lists();

        // llvm-spirv aborts on most uses that DPC++ makes of a built-in variable.
        if (at.is_decoration(built_in))
            add_linkage(at[0], import_name(at[2], at[0]), imported);
        else if (at.is_decoration(host_access)) // the name by which DPC++ will ask for the variable
            add_linkage(at[0], at.text(3), exported);
        else if (at.opcode == op_memory_barrier)
            add(at.opcode, {constant_or(at[0], device_scope_), constant_or(at[1], full_fence_)});
        else if (at.opcode == op_control_barrier)
            add(at.opcode,
                {at[0], constant_or(at[1], device_scope_), constant_or(at[2], full_fence_)});
        else if ((at.opcode == op_i_add_carry || at.opcode == op_i_sub_borrow) &&
                 is_pair_of_scalars(at[0]))
            add_with_overflow(at);
        else if (at.opcode == op_composite_construct && lists_each_member(at))
            add_as_insertions(at);
        else
            at.append_to(bytes_);
    }

    // A vector may be constructed from shorter vectors instead.
    bool lists_each_member(const Instruction &at) const {
        const auto vector = vector_widths_.find(at[0]);
        return at.operands.size() > 2 &&
               (vector == vector_widths_.end() || vector->second == at.operands.size() - 2);
    }

    // Translator 15 crashes on an OpCompositeConstruct whose members are not constants.
    void add_as_insertions(const Instruction &at) {
        const auto count = static_cast<uint32_t>(at.operands.size() - 2);
        uint32_t so_far = bound_++;
        add(op_undef, {at[0], so_far});
        for (uint32_t i = 0; i < count; ++i) {
            const uint32_t result = i + 1 == count ? at[1] : bound_++;
            add(op_composite_insert, {at[0], result, at[2 + i], so_far, i});
            so_far = result;
        }
    }

    bool is_pair_of_scalars(uint32_t type) const {
        return pair_types_.contains(type) && zero_and_one_.contains(pair_types_.at(type).first);
    }

    // Expands OpIAddCarry and OpISubBorrow, which DPC++ emits for a test of unsigned overflow.
    // Translator 15 lacks them. The carry is an integer, except that DPC++ 2024 makes it a bool.
    void add_with_overflow(const Instruction &at) {
        const bool adds = at.opcode == op_i_add_carry;
        const uint32_t pair_type = at[0], a = at[2], b = at[3];
        const auto [type, carry_type] = pair_types_.at(pair_type);
        const uint32_t value = bound_++, flag = bound_++, empty = bound_++, half = bound_++;
        const uint32_t carry = carry_type == bool_type_ ? flag : bound_++;
        add(adds ? op_i_add : op_i_sub, {type, value, a, b});
        add(op_u_less_than, {bool_type_, flag, adds ? value : a, b});
        if (const auto [zero, one] = zero_and_one_.at(type); carry != flag)
            add(op_select, {type, carry, flag, one, zero});
        add(op_undef, {pair_type, empty});
        add(op_composite_insert, {pair_type, half, value, empty, 0});
        add(op_composite_insert, {pair_type, at[1], carry, half, 1});
    }

    static std::string import_name(uint32_t variable, uint32_t id) {
        const auto known = built_in_functions.find(variable);
        return format("{}{}.{}", built_in_prefix,
                      known == built_in_functions.end() ? format("built_in_{}", variable)
                                                        : known->second,
                      id);
    }

    // llvm-spirv aborts on a barrier whose scope or semantics is not a constant, as happens at -O0.
    // Such an operand is replaced by the strongest value, which is always correct.
    uint32_t constant_or(uint32_t id, uint32_t strongest) const {
        return constants_.contains(id) ? id : strongest;
    }

    void add_constants() {
        constexpr uint32_t device = 1;
        constexpr uint32_t sequential_in_local_and_global_memory = 0x310;
        if (bool_type_ == 0)
            add(op_type_bool, {bool_type_ = bound_++});
        if (!int_types_.contains(32))
            add(op_type_int, {int_types_[32] = bound_++, 32, 0});
        device_scope_ = add_constant(32, device);
        full_fence_ = add_constant(32, sequential_in_local_and_global_memory);
        for (const auto &[bits, type] : int_types_)
            if (bits <= 64)
                zero_and_one_[type] = {add_constant(bits, 0), add_constant(bits, 1)};
    }

    uint32_t add_constant(uint32_t bits, uint32_t value) {
        std::vector<uint32_t> operands{int_types_.at(bits), bound_, value};
        if (bits > 32)
            operands.push_back(0);
        add(op_constant, std::move(operands));
        return bound_++;
    }

    // Records each kernel's parameter types. Left alone, llvm-spirv gives every integer a sign, and
    // the compiler could not tell a guessed sign from a declared one.
    void add_type_lists() {
        for (const auto &[kernel, parameters] : std::exchange(kernels_, {})) {
            std::string list = format("{}{}.", type_list_prefix, kernel);
            for (const Parameter &parameter : parameters)
                list += format("{}{},", type_prefix, parameter.type);
            std::vector<uint32_t> operands{bound_++};
            append_text(operands, list);
            add(op_string, std::move(operands));
        }
    }

    void add_linkage(uint32_t id, const std::string &name, uint32_t type) {
        std::vector<uint32_t> operands{id, linkage_attributes};
        append_text(operands, name);
        operands.push_back(type);
        add(op_decorate, std::move(operands));
    }

    void add(uint16_t opcode, std::vector<uint32_t> operands) {
        Instruction{opcode, operands}.append_to(bytes_);
    }

    bool drops_debug_info_;
    std::string bytes_;
    uint32_t bound_;
    std::map<std::string, std::vector<Parameter>> kernels_; // until their types have been written
    std::set<uint32_t> renamed_, non_semantic_sets_, constants_;
    std::map<uint32_t, uint32_t> vector_widths_;                                  // by type
    std::map<uint32_t, uint32_t> int_types_;                                      // by their bits
    std::map<uint32_t, std::pair<uint32_t, uint32_t>> pair_types_, zero_and_one_; // by type
    uint32_t bool_type_ = 0, device_scope_ = 0, full_fence_ = 0;
};

} // namespace

bool has_non_semantic_info(std::string_view bytes) {
    return std::ranges::any_of(Module(bytes).instructions(), imports_non_semantic_set);
}

std::string prepare(std::string_view bytes, DebugInfo debug_info) {
    const Module module(bytes);
    check_structure(module);
    check_addressing(module);
    return Preparation(module, debug_info).take();
}

} // namespace pinion::spirv
