#include "formats/spirv.h"

#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace pinion::spirv {
namespace {

constexpr size_t header_words = Module::header_size / sizeof(uint32_t);
constexpr uint32_t max_id_bound = 4'194'303; // the specification's universal limit

std::string_view bytes_of(std::span<const uint32_t> words) {
    return {reinterpret_cast<const char *>(words.data()), words.size_bytes()};
}

uint32_t first_word(uint16_t opcode, size_t operand_count) {
    return static_cast<uint32_t>(operand_count + 1) << 16 | opcode;
}

} // namespace

bool is_module(std::string_view bytes) {
    return bytes.starts_with("\x03\x02\x23\x07");
}

uint32_t Instruction::operator[](size_t index) const {
    if (index >= operands.size())
        fail(PI_ERROR_INVALID_BINARY, "a SPIR-V instruction with opcode {} has only {} operands",
             opcode, operands.size());
    return operands[index];
}

std::string Instruction::text(size_t index) const {
    const std::string_view rest = bytes_of(operands.subspan(std::min(index, operands.size())));
    return std::string(rest.substr(0, rest.find('\0')));
}

void Instruction::append_to(std::string &bytes) const {
    const uint32_t first = first_word(opcode, operands.size());
    bytes.append(bytes_of({&first, 1})).append(bytes_of(operands));
}

Module::Module(std::string_view bytes) : words_(bytes.size() / sizeof(uint32_t)) {
    if (!is_module(bytes) || bytes.size() < header_size || bytes.size() % sizeof(uint32_t) != 0)
        fail(PI_ERROR_INVALID_BINARY, "the {} bytes are not a whole SPIR-V module", bytes.size());
    std::memcpy(words_.data(), bytes.data(), bytes.size());
    if (const uint32_t bound = id_bound(); bound > max_id_bound)
        fail(PI_ERROR_INVALID_BINARY, "the SPIR-V has {} IDs, over the limit of {}", bound,
             max_id_bound);
    for (size_t at = header_words; at < words_.size();) {
        const size_t size = words_[at] >> 16;
        if (size == 0 || size > words_.size() - at)
            fail(
                PI_ERROR_INVALID_BINARY,
                "the SPIR-V is cut short or damaged: the instruction at word {} of {} has {} words",
                at, words_.size(), size);
        instructions_.push_back(
            {static_cast<uint16_t>(words_[at]), std::span(words_).subspan(at + 1, size - 1)});
        at += size;
    }
}

std::string Module::bytes() const {
    return std::string(bytes_of(words_));
}

std::vector<std::string> Module::kernel_names() const {
    std::vector<std::string> names;
    for (const Instruction &instruction : instructions_)
        if (instruction.opcode == op_entry_point)
            names.push_back(instruction.text(2));
    return names;
}

// Names, decorations and types all come before the constants.
std::vector<Module::Definition> Module::definitions() const {
    std::map<uint32_t, uint32_t> ids;
    std::map<uint32_t, const Instruction *> names;
    std::map<uint32_t, const Instruction *> types;
    std::vector<Definition> found;
    for (const Instruction &instruction : instructions_) {
        const uint16_t opcode = instruction.opcode;
        if (opcode == op_name)
            names[instruction[0]] = &instruction;
        else if (opcode == op_type_int || opcode == op_type_float)
            types[instruction[0]] = &instruction;
        else if (instruction.is_decoration(spec_id))
            ids[instruction[0]] = instruction[2];
        if (opcode < op_spec_constant_true || opcode > op_spec_constant ||
            !ids.contains(instruction[1]))
            continue;

        Definition &definition =
            found.emplace_back(Definition{{ids[instruction[1]]}, &instruction});
        if (const Instruction *name = names[instruction[1]])
            definition.constant.name = name->text(1);
        if (opcode != op_spec_constant) {
            definition.constant.value.assign(1, opcode == op_spec_constant_true ? 1 : 0);
            continue;
        }
        const Instruction *type = types[instruction[0]];
        const size_t size = type ? (*type)[1] / 8 : 0;
        if (size == 0 || (size + 3) / 4 != instruction.operands.size() - 2)
            fail(PI_ERROR_INVALID_BINARY, "SPIR-V constant {} does not fit its type",
                 definition.constant.id);
        definition.constant.value = bytes_of(instruction.operands.subspan(2)).substr(0, size);
        definition.is_signed = type->opcode == op_type_int && (*type)[2] != 0;
    }
    return found;
}

std::vector<Constant> Module::constants() const {
    std::vector<Constant> constants;
    for (Definition &definition : definitions())
        constants.push_back(std::move(definition.constant));
    return constants;
}

void Module::specialize(uint32_t id, std::string_view value) {
    bool is_found = false;
    for (const auto &[constant, instruction, is_signed] : definitions()) {
        if (constant.id != id)
            continue;
        if (value.size() != constant.value.size())
            fail(PI_ERROR_INVALID_VALUE, "constant {} has {} bytes, not {}", id,
                 constant.value.size(), value.size());
        is_found = true;
        if (instruction->opcode == op_spec_constant) {
            const std::span<uint32_t> literal = instruction->operands.subspan(2);
            std::ranges::fill(literal, is_signed && (value.back() & 0x80) ? UINT32_MAX : 0);
            std::memcpy(literal.data(), value.data(), value.size());
        } else {
            const uint16_t opcode = value[0] ? op_spec_constant_true : op_spec_constant_false;
            instructions_[instruction - instructions_.data()].opcode = opcode;
            instruction->operands.data()[-1] = first_word(opcode, instruction->operands.size());
        }
    }
    if (!is_found)
        fail(PI_ERROR_INVALID_VALUE, "the module has no specialization constant {}", id);
}

} // namespace pinion::spirv
