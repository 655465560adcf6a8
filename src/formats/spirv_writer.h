// Writes an edited copy of a SPIR-V module, which may need types and constants of its own.
#pragma once

#include "formats/spirv.h"

#include <map>

namespace pinion::spirv {

class Writer {
public:
    /// Starts with the header of `original`, and no instruction.
    explicit Writer(const Module &original);

    void add(const Instruction &instruction);
    void add(uint16_t opcode, std::vector<uint32_t> operands) { add({opcode, operands}); }
    /// Adds an instruction with a new result, whose ID it returns.
    uint32_t compute(uint16_t opcode, uint32_t type, std::vector<uint32_t> operands);
    uint32_t new_id() { return bound_++; }

    /// These give an ID, and declare it before the first function if it is new. They are for use
    /// inside a function.
    uint32_t bool_type();
    uint32_t int_type(uint32_t bits);
    uint32_t constant(uint32_t bits, uint32_t value);

    std::string finish();

private:
    uint32_t declare(uint16_t opcode, std::vector<uint32_t> operands);

    std::string declarations_, functions_;
    uint32_t bound_;
    uint32_t bool_type_ = 0;
    std::map<uint32_t, uint32_t> int_types_;                      // by their bits
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> constants_; // by their bits and value
};

} // namespace pinion::spirv
