// Reading and editing the declarations of a SPIR-V module. A malformed one is refused with
// PI_ERROR_INVALID_BINARY.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pinion::spirv {

enum Opcode : uint16_t {
    op_undef = 1,
    op_name = 5,
    op_string = 7,
    op_extension = 10,
    op_ext_inst_import = 11,
    op_ext_inst = 12,
    op_memory_model = 14,
    op_entry_point = 15,
    op_capability = 17,
    op_type_void = 19,
    op_type_bool = 20,
    op_type_int = 21,
    op_type_float = 22,
    op_type_vector = 23,
    op_type_image = 25,
    op_type_sampler = 26,
    op_type_array = 28,
    op_type_struct = 30,
    op_type_pointer = 32,
    op_type_function = 33,
    op_type_pipe = 38,
    op_constant = 43,
    op_constant_null = 46,
    op_spec_constant_true = 48,
    op_spec_constant_false = 49,
    op_spec_constant = 50,
    op_function = 54,
    op_function_parameter = 55,
    op_function_end = 56,
    op_function_call = 57,
    op_variable = 59,
    op_load = 61,
    op_store = 62,
    op_copy_memory = 63,
    op_copy_memory_sized = 64,
    op_ptr_access_chain = 67,
    op_decorate = 71,
    op_composite_construct = 80,
    op_composite_extract = 81,
    op_composite_insert = 82,
    op_s_convert = 114,
    op_convert_ptr_to_u = 117,
    op_i_add = 128,
    op_i_sub = 130,
    op_s_div = 135,
    op_i_add_carry = 149,
    op_i_sub_borrow = 150,
    op_select = 169,
    op_i_equal = 170,
    op_i_not_equal = 171,
    op_u_less_than = 176,
    op_control_barrier = 224,
    op_memory_barrier = 225,
    op_phi = 245,
    op_label = 248,
    op_branch = 249,
    op_branch_conditional = 250,
    op_copy_logical = 400,
    op_ptr_equal = 401,
    op_ptr_not_equal = 402,
    op_ptr_diff = 403,
    op_decorate_string = 5632,
    op_member_decorate_string = 5633,
};
enum Decoration : uint32_t {
    spec_id = 1,
    built_in = 11,
    parameter_attribute = 38,
    linkage_attributes = 41,
    host_access = 6147,
    cache_control_load = 6442,
    cache_control_store = 6443,
};

constexpr bool is_type(uint16_t opcode) {
    return opcode >= op_type_void && opcode <= op_type_pipe;
}

bool is_module(std::string_view bytes);

struct Instruction {
    uint16_t opcode;
    std::span<uint32_t> operands;

    uint32_t operator[](size_t index) const;
    /// The string that starts at an operand.
    std::string text(size_t index) const;
    bool is_decoration(Decoration what) const {
        return opcode == op_decorate && (*this)[1] == what;
    }
    void append_to(std::string &bytes) const;
};

struct Constant {
    uint32_t id;
    std::string name;  // empty if the module has none for it
    std::string value; // a bool has one byte
};

class Module {
public:
    static constexpr size_t header_size = 20;
    static constexpr size_t id_bound_offset = 12;

    explicit Module(std::string_view bytes);
    Module(const Module &) = delete;

    const std::vector<Instruction> &instructions() const { return instructions_; }
    std::string bytes() const;
    uint32_t version() const { return words_[1]; }
    uint32_t id_bound() const { return words_[id_bound_offset / sizeof(uint32_t)]; }

    std::vector<std::string> kernel_names() const;
    std::vector<Constant> constants() const;
    /// Makes `value` the constant's default, so that whoever compiles the module folds it in.
    /// Throws PI_ERROR_INVALID_VALUE if there is no such constant, or it has another size.
    void specialize(uint32_t id, std::string_view value);

private:
    struct Definition {
        Constant constant;
        const Instruction *instruction;
        bool is_signed;
    };
    std::vector<Definition> definitions() const;

    std::vector<uint32_t> words_;
    std::vector<Instruction> instructions_;
};

} // namespace pinion::spirv
