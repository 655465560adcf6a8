// cvt, between any two types. A long double holds every value of each.
#include "executor/ptx/operands.h"

#include <cmath>

namespace mock::ptx {
namespace {

using X = const Operands &;

template <class Number>
Integer clamped(Number value, Type type) {
    const Integer count = Integer{1} << type.bits;
    const Integer lowest = type.kind == 's' ? -count / 2 : 0;
    return static_cast<Integer>(std::clamp<Number>(value, lowest, lowest + count - 1));
}

// The destination register may be wider than its type, so the result is extended.
Integer between_integers(X x) {
    const Type type = x.instruction.result_type;
    return x.instruction.saturates ? clamped(x[1], type) : extended(x[1], type);
}

// Only floats are flushed.
long double source_of(X x) {
    if (x.instruction.type.kind != 'f')
        return static_cast<long double>(x[1]);
    const double value = real_from(x.raw(1), x.bits(), x.instruction.flushes && x.bits() == 32);
    return x.instruction.rounds_to_integer ? std::nearbyint(value) : value;
}

Integer to_integer(X x) {
    const Type type = x.instruction.result_type;
    if (!x.instruction.rounds_to_integer)
        throw Fault{"a conversion to an integer names no rounding"};
    if (const long double value = source_of(x); !std::isnan(value))
        return clamped(value, type);
    return x.bits() == 64 || type.bits == 64 ? extended(uint64_t{1} << (type.bits - 1), type) : 0;
}

uint64_t to_real(X x) {
    const unsigned bits = x.instruction.result_type.bits;
    long double value = source_of(x);
    if (x.instruction.saturates)
        value = value > 0 ? std::min(value, 1.L) : 0;
    return bits_of_real(value, bits, x.instruction.flushes && bits == 32);
}

} // namespace

void add_conversion_forms(Forms &forms) {
    constexpr std::string_view integers = "s8 s16 s32 s64 u8 u16 u32 u64";
    constexpr std::string_view reals = "f16 f32 f64";
    constexpr uint8_t all = takes_rounding | takes_ftz | takes_sat;
    for (const std::string_view type : pinion::split(integers, ' ')) {
        const std::string name = format("cvt.{}", type);
        forms.add(name, integers,
                  {computing([](X x) { return between_integers(x); }), 2, takes_sat});
        forms.add(name, reals, {computing([](X x) { return to_integer(x); }), 2, all});
    }
    for (const std::string_view types : {integers, reals})
        forms.add("cvt.f16 cvt.f32 cvt.f64", types,
                  {computing([](X x) { return to_real(x); }), 2, all});
    forms.add("cvt.f16x2", "f32",
              {computing([](X x) {
                   return bits_of_real(x.real(1), 16, false) << 16 |
                          bits_of_real(x.real(2), 16, false);
               }),
               3, takes_rounding});
}

} // namespace mock::ptx
