// Integer arithmetic, logic and moves.
#include "executor/ptx/operands.h"

#include <bit>

namespace mock::ptx {
namespace {

using Natural = unsigned __int128;
using X = const Operands &;

constexpr std::string_view numbers = "s16 s32 s64 u16 u32 u64";
constexpr std::string_view long_numbers = "s32 s64 u32 u64";
constexpr std::string_view words = "b16 b32 b64";

Natural product(X x) {
    return static_cast<Natural>(x[1]) * static_cast<Natural>(x[2]);
}

Natural low_bits(unsigned count) {
    return (Natural{1} << std::min(count, 64U)) - 1;
}

enum Carry : uint8_t { takes_carry = 1, gives_carry = 2 };

// a + b, or a - b with a borrow, in the instruction's width.
Natural with_carry(X x, Natural a, Natural b, bool subtracts = false) {
    const Natural mask = low_bits(x.bits());
    const Natural term =
        (b & mask) + ((x.instruction.variant & takes_carry) != 0 && x.thread.carry);
    const Natural result = subtracts ? (a & mask) - term : (a & mask) + term;
    if (x.instruction.variant & gives_carry)
        x.thread.carry = result > mask;
    return result;
}

Integer extract_field(X x) {
    const unsigned length = std::min(x.word(3) & 0xFF, 64U);
    const Integer shifted = x[1] >> std::min(x.word(2) & 0xFF, 64U);
    return length == 0 ? 0
                       : extended(shifted, {x.instruction.type.kind, static_cast<uint8_t>(length)});
}

Natural insert_field(X x) {
    const unsigned position = std::min(x.word(3) & 0xFF, 64U);
    const Natural field = low_bits(x.word(4) & 0xFF) << position;
    return (x.raw(2) & ~field) | (Natural{x.raw(1)} << position & field);
}

uint64_t reverse_bits(X x) {
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < x.bits(); ++bit)
        reversed = reversed << 1 | (x.raw(1) >> bit & 1);
    return reversed;
}

// The position of the highest bit that is not the sign, or -1.
int highest_bit(X x) {
    return 63 - std::countl_zero(static_cast<uint64_t>(x[1] < 0 ? ~x[1] : x[1]));
}

uint64_t joined(X x) {
    return uint64_t{x.word(2)} << 32 | x.word(1);
}

uint32_t permute_bytes(X x) {
    uint32_t result = 0;
    for (unsigned place = 0; place < 4; ++place) {
        const unsigned selector = x.word(3) >> 4 * place;
        const uint32_t byte = joined(x) >> 8 * (selector & 7) & 0xFF;
        result |= (selector & 8 ? 0xFF * (byte >> 7) : byte) << 8 * place;
    }
    return result;
}

unsigned funnel_count(X x) {
    return x.instruction.variant != 0 ? std::min(x.word(3), 32U) : x.word(3) & 31;
}

Integer product_of_24_bits(X x) {
    const Type type{x.instruction.type.kind, 24};
    return extended(x.raw(1), type) * extended(x.raw(2), type);
}

Natural pack(X x) {
    const unsigned each = x.bits() / x.instruction.width;
    Natural whole = 0;
    for (unsigned i = 0; i < x.instruction.width; ++i)
        whole |= (x.raw(1 + i) & low_bits(each)) << i * each;
    return whole;
}

void unpack(Thread &thread, const Instruction &instruction) {
    const uint64_t whole = thread.operand(instruction.width);
    for (unsigned i = 0; i < instruction.width; ++i)
        thread.registers[instruction.operand[i]] =
            whole >> i * instruction.type.bits / instruction.width;
}

void compare_integers(Thread &thread, const Instruction &instruction) {
    const Operands x{thread, instruction};
    const bool holds = instruction.variant & (x[1] < x[2] ? less : x[1] == x[2] ? equal : greater);
    thread.registers[instruction.second] = !holds;
    thread.registers[instruction.operand[0]] = holds ? UINT64_MAX : 0;
}

void add_arithmetic(Forms &forms) {
    const auto add = [&](std::string_view name, std::string_view types, uint8_t operands,
                         auto function) {
        forms.add(name, types, {computing(function), operands});
    };
    constexpr std::string_view short_numbers = "s16 s32 u16 u32";
    add("add", numbers, 3, [](X x) { return x.raw(1) + x.raw(2); });
    add("sub", numbers, 3, [](X x) { return x.raw(1) - x.raw(2); });
    add("mul.lo", numbers, 3, [](X x) { return x.raw(1) * x.raw(2); });
    add("mul.hi", numbers, 3, [](X x) { return product(x) >> x.bits(); });
    add("mul.wide", short_numbers, 3, [](X x) { return product(x); });
    add("mad.lo", numbers, 4, [](X x) { return x.raw(1) * x.raw(2) + x.raw(3); });
    add("mad.hi", numbers, 4, [](X x) { return (product(x) >> x.bits()) + x.raw(3); });
    add("mad.wide", short_numbers, 4, [](X x) { return product(x) + x.raw(3); });
    add("mul24.lo", "s32 u32", 3, [](X x) { return product_of_24_bits(x); });
    add("mad24.lo", "s32 u32", 4, [](X x) { return product_of_24_bits(x) + x[3]; });
    add("sad", numbers, 4, [](X x) { return x[3] + std::max(x[1] - x[2], x[2] - x[1]); });
    add("div", numbers, 3, [](X x) { return x[2] == 0 ? garbage : x[1] / x[2]; });
    add("rem", numbers, 3, [](X x) { return x[2] == 0 ? garbage : x[1] % x[2]; });
    add("abs", "s16 s32 s64", 2, [](X x) { return std::max(x[1], -x[1]); });
    add("neg", "s16 s32 s64", 2, [](X x) { return -x[1]; });
    add("min", numbers, 3, [](X x) { return std::min(x[1], x[2]); });
    add("max", numbers, 3, [](X x) { return std::max(x[1], x[2]); });

    for (const uint16_t carry : {1, 2, 3}) {
        const auto chain = [&](const char *name, const char *half, uint8_t operands,
                               auto function) {
            forms.add(format("{}{}{}{}", name, carry & takes_carry ? "c" : "", half,
                             carry & gives_carry ? ".cc" : ""),
                      long_numbers, {computing(function), operands, 0, carry});
        };
        chain("add", "", 3, [](X x) { return with_carry(x, x[1], x[2]); });
        chain("sub", "", 3, [](X x) { return with_carry(x, x[1], x[2], true); });
        chain("mad", ".lo", 4, [](X x) { return with_carry(x, product(x), x[3]); });
        chain("mad", ".hi", 4, [](X x) { return with_carry(x, product(x) >> x.bits(), x[3]); });
    }
}

void add_logic(Forms &forms) {
    const auto add = [&](std::string_view name, std::string_view types, uint8_t operands,
                         auto function, uint16_t variant = 0) {
        forms.add(name, types, {computing(function), operands, 0, variant});
    };
    constexpr std::string_view logical = "pred b16 b32 b64";
    add("and", logical, 3, [](X x) { return x.raw(1) & x.raw(2); });
    add("or", logical, 3, [](X x) { return x.raw(1) | x.raw(2); });
    add("xor", logical, 3, [](X x) { return x.raw(1) ^ x.raw(2); });
    add("not", logical, 2, [](X x) { return ~x.raw(1); });
    add("shl", words, 3, [](X x) { return Natural{x.raw(1)} << std::min(x.word(2), 64U); });
    for (const std::string_view types : {words, numbers})
        add("shr", types, 3, [](X x) { return x[1] >> std::min(x.word(2), 64U); });
    for (const uint16_t clamps : {0, 1}) {
        const std::string mode = clamps ? "clamp" : "wrap";
        add(
            "shf.l." + mode, "b32", 4, [](X x) { return joined(x) << funnel_count(x) >> 32; },
            clamps);
        add("shf.r." + mode, "b32", 4, [](X x) { return joined(x) >> funnel_count(x); }, clamps);
    }
    add("popc", "b32 b64", 2, [](X x) { return std::popcount(static_cast<uint64_t>(x[1])); });
    add("clz", "b32 b64", 2, [](X x) { return x.bits() - 1 - highest_bit(x); });
    add("bfind", long_numbers, 2, [](X x) { return highest_bit(x); });
    add("bfind.shiftamt", long_numbers, 2,
        [](X x) { return highest_bit(x) < 0 ? UINT32_MAX : x.bits() - 1 - highest_bit(x); });
    add("brev", "b32 b64", 2, [](X x) { return reverse_bits(x); });
    add("bfe", long_numbers, 4, [](X x) { return extract_field(x); });
    add("bfi", "b32 b64", 5, [](X x) { return insert_field(x); });
    add("prmt", "b32", 4, [](X x) { return permute_bytes(x); });

    for (const std::string_view types : {words, numbers, std::string_view("f32 f64")}) {
        add("mov", types, 2, [](X x) { return x.raw(1); });
        add("selp", types, 4, [](X x) { return x.raw(x.raw(3) & 1 ? 1 : 2); });
    }
    add("mov", "pred", 2, [](X x) { return x.raw(1); });
    // The reader gives these names to a mov from a vector, and to one into a vector.
    add("mov.pack", words, 2, [](X x) { return pack(x); });
    forms.add("mov.unpack", words, {unpack, 2});
}

} // namespace

void add_integer_forms(Forms &forms) {
    add_arithmetic(forms);
    add_logic(forms);
    const auto add = [&](const char *name, std::string_view types, uint16_t relations) {
        forms.add(format("setp.{0} set.{0}.u32 set.{0}.s32", name), types,
                  {compare_integers, 3, 0, relations});
    };
    for (const std::string_view types : {words, numbers}) {
        add("eq", types, equal);
        add("ne", types, less | greater);
    }
    for (const auto &[name, unsigned_name, relations] :
         {std::tuple<const char *, const char *, int>{"lt", "lo", less},
          {"le", "ls", less | equal},
          {"gt", "hi", greater},
          {"ge", "hs", greater | equal}}) {
        add(name, numbers, relations);
        add(unsigned_name, "u16 u32 u64", relations);
    }
}

} // namespace mock::ptx
