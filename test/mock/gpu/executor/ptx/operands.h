// An instruction's sources as numbers, for handlers that only compute a result from them.
#pragma once

#include "executor/ptx/thread.h"

namespace mock::ptx {

/// Every half, float and double is exactly a double.
double real_from(uint64_t bits, unsigned width, bool flushes);
/// Rounds once, in the current mode. A NaN that is narrower than a double becomes the canonical
/// one.
uint64_t bits_of_real(long double value, unsigned width, bool flushes);

/// Operand 0 is the destination.
struct Operands {
    uint64_t raw(size_t index) const { return thread.registers[instruction.operand[index]]; }
    uint32_t word(size_t index) const { return raw(index); }
    /// As the instruction's type has it.
    Integer operator[](size_t index) const { return extended(raw(index), instruction.type); }
    double real(size_t index) const { return real_from(raw(index), bits(), instruction.flushes); }
    unsigned bits() const { return instruction.type.bits; }

    Thread &thread;
    const Instruction &instruction;
};

/// For a lambda that captures nothing, and gives the destination's bits.
template <class Function>
Handler computing(Function /*function*/) {
    return [](Thread &thread, const Instruction &instruction) {
        thread.registers[instruction.operand[0]] =
            static_cast<uint64_t>(Function{}(Operands{thread, instruction}));
    };
}

/// What a comparison finds. A form's variant is the set for which it is true.
enum Relation : uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

} // namespace mock::ptx
