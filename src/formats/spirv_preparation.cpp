#include "formats/spirv_preparation.h"

#include "formats/spirv_check.h"
#include "formats/spirv_expansion.h"
#include "formats/spirv_types.h"
#include "support/error.h"

#include <algorithm>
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
        : drops_debug_info_(debug_info == DebugInfo::dropped), writer_(module),
          expansion_(module, writer_), kernels_(kernel_parameters(module)) {
        for (const Instruction &instruction : module.instructions())
            note(instruction);
        for (const Instruction &instruction : module.instructions())
            if (!is_unwanted(instruction))
                rewrite(instruction);
    }

    std::string take() { return writer_.finish(); }

private:
    void note(const Instruction &at) {
        // llvm-spirv turns a function named spirv.llvm_memset into a call of LLVM's intrinsic, and
        // gets the intrinsic's name wrong. Without its name the function keeps its own body.
        const bool is_memset = at.opcode == op_name && at.text(1).starts_with("spirv.llvm_memset");
        if (is_memset || at.is_decoration(built_in) || at.is_decoration(host_access))
            renamed_.insert(at[0]);
        else if (drops_debug_info_ && imports_non_semantic_set(at))
            non_semantic_sets_.insert(at[0]);
    }

    // Translator 15 knows neither DPC++'s debug information nor its hints for caches, and no
    // decoration by a string, which is only ever a remark.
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
        case op_decorate_string:
        case op_member_decorate_string: return true;
        case op_name: return renamed_.contains(at[0]);
        default:
            return at.is_decoration(cache_control_load) || at.is_decoration(cache_control_store) ||
                   (at.is_decoration(linkage_attributes) && renamed_.contains(at[0]));
        }
    }

    void rewrite(const Instruction &at) {
        constexpr uint32_t exported = 0;
        constexpr uint32_t imported = 1;
        if (at.opcode == op_name || at.opcode == op_decorate || at.opcode == op_type_void)
            add_type_lists();

        // llvm-spirv aborts on most uses that DPC++ makes of a built-in variable.
        if (at.is_decoration(built_in))
            add_linkage(at[0], import_name(at[2], at[0]), imported);
        else if (at.is_decoration(host_access)) // the name by which DPC++ will ask for the variable
            add_linkage(at[0], at.text(3), exported);
        else
            expansion_.add(at);
    }

    static std::string import_name(uint32_t variable, uint32_t id) {
        const auto known = built_in_functions.find(variable);
        return format("{}{}.{}", built_in_prefix,
                      known == built_in_functions.end() ? format("built_in_{}", variable)
                                                        : known->second,
                      id);
    }

    // Records each kernel's parameter types. Left alone, llvm-spirv gives every integer a sign, and
    // the compiler could not tell a guessed sign from a declared one.
    void add_type_lists() {
        for (const auto &[kernel, parameters] : std::exchange(kernels_, {})) {
            std::string list = format("{}{}.", type_list_prefix, kernel);
            for (const Parameter &parameter : parameters)
                list += format("{}{},", type_prefix, parameter.type);
            std::vector<uint32_t> operands{writer_.new_id()};
            append_text(operands, list);
            writer_.add(op_string, std::move(operands));
        }
    }

    void add_linkage(uint32_t id, const std::string &name, uint32_t type) {
        std::vector<uint32_t> operands{id, linkage_attributes};
        append_text(operands, name);
        operands.push_back(type);
        writer_.add(op_decorate, std::move(operands));
    }

    bool drops_debug_info_;
    Writer writer_;
    Expansion expansion_;
    std::map<std::string, std::vector<Parameter>> kernels_; // until their types have been written
    std::set<uint32_t> renamed_, non_semantic_sets_;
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
