// Writes the instructions that translator 15 lacks, or crashes on, as simpler ones.
#pragma once

#include "formats/spirv_writer.h"

#include <unordered_map>

namespace pinion::spirv {

class Expansion {
public:
    /// Both must outlive this.
    Expansion(const Module &module, Writer &writer);

    /// Writes the instruction, or others that do the same.
    void add(const Instruction &at);

private:
    const Instruction &definition_of(uint32_t id) const;
    uint32_t type_of(uint32_t value) const { return definition_of(value)[0]; }
    uint32_t constant_or(uint32_t id, uint32_t strongest);

    bool lists_each_member(const Instruction &construction) const;
    void add_as_insertions(uint32_t type, uint32_t result, std::span<const uint32_t> members);
    bool is_pair_of_scalars(uint32_t type) const;
    void add_with_overflow(const Instruction &at);
    void add_logical_copy(uint32_t type, uint32_t result, uint32_t value, uint32_t value_type,
                          size_t depth);
    void add_memory_copy(const Instruction &at);
    uint32_t address_of(uint32_t pointer);
    void add_pointer_difference(const Instruction &at);

    Writer &writer_;
    std::unordered_map<uint32_t, const Instruction *> definitions_; // of types and values
    size_t copied_members_ = 0;
};

} // namespace pinion::spirv
