#include "formats/spirv_writer.h"

#include <cstring>

namespace pinion::spirv {

Writer::Writer(const Module &original)
    : declarations_(original.bytes().substr(0, Module::header_size)), bound_(original.id_bound()) {}

void Writer::add(const Instruction &instruction) {
    if (instruction.opcode == op_type_bool)
        bool_type_ = instruction[0];
    else if (instruction.opcode == op_type_int)
        int_types_[instruction[1]] = instruction[0];
    const bool is_declaration = functions_.empty() && instruction.opcode != op_function;
    instruction.append_to(is_declaration ? declarations_ : functions_);
}

uint32_t Writer::compute(uint16_t opcode, uint32_t type, std::vector<uint32_t> operands) {
    operands.insert(operands.begin(), {type, bound_});
    add(opcode, std::move(operands));
    return bound_++;
}

uint32_t Writer::declare(uint16_t opcode, std::vector<uint32_t> operands) {
    Instruction{opcode, operands}.append_to(declarations_);
    return bound_++;
}

uint32_t Writer::bool_type() {
    return bool_type_ != 0 ? bool_type_ : bool_type_ = declare(op_type_bool, {bound_});
}

uint32_t Writer::int_type(uint32_t bits) {
    uint32_t &type = int_types_[bits];
    return type != 0 ? type : type = declare(op_type_int, {bound_, bits, 0});
}

uint32_t Writer::constant(uint32_t bits, uint32_t value) {
    uint32_t &id = constants_[{bits, value}];
    if (id == 0) {
        std::vector<uint32_t> operands{int_type(bits), bound_, value};
        if (bits > 32)
            operands.push_back(0);
        id = declare(op_constant, std::move(operands));
    }
    return id;
}

std::string Writer::finish() {
    std::memcpy(&declarations_[Module::id_bound_offset], &bound_, sizeof bound_);
    return std::move(declarations_) + functions_;
}

} // namespace pinion::spirv
