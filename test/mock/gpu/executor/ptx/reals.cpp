// Arithmetic on halves, floats and doubles.
//
// The narrower two are computed as doubles, which have bits enough for the second rounding to
// change nothing, except after fma. ptxas may fuse a mul and an add that name no rounding; here
// they stay apart.
#include "executor/approximation.h"
#include "executor/ptx/operands.h"

#include <numbers>

namespace mock::ptx {
namespace {

using X = const Operands &;

template <class Function>
Handler rounding(Function /*function*/) {
    return computing([](X x) {
        const auto result = Function{}(x);
        return bits_of_real(
            x.instruction.saturates ? (result > 0 ? std::min<long double>(result, 1) : 0) : result,
            x.bits(), x.instruction.flushes);
    });
}

long double fused(X x) {
    if (x.bits() == 32)
        return std::fma(static_cast<float>(x.real(1)), static_cast<float>(x.real(2)),
                        static_cast<float>(x.real(3)));
    if (x.bits() == 64)
        return std::fma(x.real(1), x.real(2), x.real(3));
    return static_cast<long double>(x.real(1) * x.real(2)) + x.real(3); // exact
}

// A NaN loses, and -0 is less than +0.
double minimum(double a, double b) {
    return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a;
}

uint64_t sign_bit(X x) {
    return uint64_t{1} << (x.bits() - 1);
}

void compare_reals(Thread &thread, const Instruction &instruction) {
    const Operands x{thread, instruction};
    const double a = x.real(1);
    const double b = x.real(2);
    const bool holds = instruction.variant & (a < b    ? less
                                              : a == b ? equal
                                              : a > b  ? greater
                                                       : unordered);
    thread.registers[instruction.second] = !holds;
    thread.registers[instruction.operand[0]] = holds ? UINT64_MAX : 0;
}

// Runs the form for one half on each half of the operands.
void pairwise(Thread &thread, const Instruction &instruction) {
    Instruction single = instruction;
    single.type = {'f', 16};
    single.operand = {scratch, scratch + 1, scratch + 2, scratch + 3};
    single.second = sink;
    std::array<uint16_t, 2> results{};
    for (unsigned half = 0; half < 2; ++half) {
        for (unsigned i = 1; i < instruction.operands; ++i)
            thread.registers[scratch + i] = thread.operand(i) >> 16 * half;
        instruction.inner(thread, single);
        results.at(half) = thread.registers[scratch];
    }
    thread.registers[instruction.second] = results[1];
    thread.registers[instruction.operand[0]] = std::bit_cast<uint32_t>(results);
}

void add_with_halves(Forms &forms, std::string_view name, Form form) {
    forms.add(name, "f16 f32 f64", form);
    form.inner = std::exchange(form.run, pairwise);
    forms.add(name, "f16x2", form);
}

double circular(double exact, double angle) {
    const double turns = std::abs(angle) / 2 / std::numbers::pi;
    return within(exact,
                  turns <= 1 ? std::exp2(-20.5) : std::exp2(-14.7) * std::max(turns / 50, 1.));
}

// These two take and give only the upper word of a double.
uint64_t coarsely(X x, double (*function)(double)) {
    constexpr uint64_t upper = 0xFFFFFFFF00000000;
    const auto flushed = [](double v) { return std::isnormal(v) || std::isinf(v) ? v : v * 0; };
    const double result = flushed(function(flushed(std::bit_cast<double>(x.raw(1) & upper))));
    return upper & (std::isnan(result) ? INT64_MAX : std::bit_cast<uint64_t>(result));
}

// With the errors that the PTX manual allows.
void add_approximations(Forms &forms) {
    const auto add = [&](std::string_view name, auto function, uint8_t operands = 2) {
        forms.add(name, "f32", {rounding(function), operands, takes_ftz});
    };
    add("rcp.approx", [](X x) { return within_ulps(1 / x.real(1), 1); });
    add("sqrt.approx", [](X x) { return within_share(std::sqrt(x.real(1)), 0x1p-23); });
    // The CUDA guide also gives this one, as rsqrtf, a bound of 2 ulps.
    add("rsqrt.approx", [](X x) {
        const double exact = 1 / std::sqrt(x.real(1));
        return within(exact, std::min(std::abs(exact) * std::exp2(-22.9), 2 * ulp_of(exact)));
    });
    add("ex2.approx", [](X x) { return within_ulps(std::exp2(x.real(1)), 2); });
    add("lg2.approx", [](X x) {
        const double exact = std::log2(x.real(1));
        return within(exact, 0x1p-22 * std::max(std::abs(exact), 1.));
    });
    add("sin.approx", [](X x) { return circular(std::sin(x.real(1)), x.real(1)); });
    add("cos.approx", [](X x) { return circular(std::cos(x.real(1)), x.real(1)); });
    add("tanh.approx", [](X x) { return within_share(std::tanh(x.real(1)), 0x1p-11); });
    add("div.full", [](X x) { return within_ulps(x.real(1) / x.real(2), 2); }, 3);
    add(
        "div.approx",
        [](X x) {
            const double b = x.real(2);
            return std::abs(b) > 0x1p126 ? x.real(1) * std::copysign(0., b)
                                         : within_ulps(x.real(1) / b, 2);
        },
        3);

    forms.add(
        "rcp.approx", "f64",
        {computing([](X x) { return coarsely(x, [](double v) { return 1 / v; }); }), 2, takes_ftz});
    forms.add("rsqrt.approx", "f64",
              {computing([](X x) {
                   constexpr auto root = [](double v) { return 1 / std::sqrt(v); };
                   return x.instruction.flushes ? coarsely(x, root)
                                                : std::bit_cast<uint64_t>(root(x.real(1)));
               }),
               2, takes_ftz});
}

} // namespace

double real_from(uint64_t bits, unsigned width, bool flushes) {
    if (width == 64)
        return std::bit_cast<double>(bits);
    const float value =
        width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                    : static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
    return flushes && std::abs(value) < (width == 32 ? 0x1p-126F : 0x1p-14F) ? value * 0 : value;
}

uint64_t bits_of_real(long double value, unsigned width, bool flushes) {
    if (width == 64)
        return std::bit_cast<uint64_t>(static_cast<double>(value));
    const uint32_t sign = 1U << (width - 1);
    if (std::isnan(value))
        return sign - 1;
    const uint32_t bits = width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                      : std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    return flushes && (bits & ~sign) < (width == 32 ? 1U << 23 : 1U << 10) ? bits & sign : bits;
}

void add_real_forms(Forms &forms) {
    constexpr uint8_t exact = takes_rounding | takes_ftz;
    const auto add = [&](std::string_view name, uint8_t operands, uint8_t modifiers,
                         auto function) {
        add_with_halves(forms, name, {rounding(function), operands, modifiers});
    };
    add("add", 3, exact | takes_sat, [](X x) { return x.real(1) + x.real(2); });
    add("sub", 3, exact | takes_sat, [](X x) { return x.real(1) - x.real(2); });
    add("mul", 3, exact | takes_sat, [](X x) { return x.real(1) * x.real(2); });
    add("fma", 4, exact | takes_sat, [](X x) { return fused(x); });
    add("min", 3, takes_ftz, [](X x) { return minimum(x.real(1), x.real(2)); });
    add("max", 3, takes_ftz, [](X x) { return -minimum(-x.real(1), -x.real(2)); });
    add("abs", 2, takes_ftz, [](X x) { return std::abs(x.real(1)); });
    add("neg", 2, takes_ftz, [](X x) { return -x.real(1); });
    forms.add("div", "f32 f64", {rounding([](X x) { return x.real(1) / x.real(2); }), 3, exact});
    forms.add("rcp", "f32 f64", {rounding([](X x) { return 1 / x.real(1); }), 2, exact});
    forms.add("sqrt", "f32 f64", {rounding([](X x) { return std::sqrt(x.real(1)); }), 2, exact});
    forms.add(
        "copysign", "f32 f64",
        {computing([](X x) { return (x.raw(1) & sign_bit(x)) | (x.raw(2) & ~sign_bit(x)); }), 3});
    add_approximations(forms);

    const std::array<const char *, 7> names{"", "lt", "eq", "le", "gt", "ne", "ge"};
    const auto add_comparison = [&](const std::string &name, uint16_t relations) {
        add_with_halves(forms, "setp." + name, {compare_reals, 3, takes_ftz, relations});
        forms.add(format("set.{0}.u32 set.{0}.s32", name), "f32 f64",
                  {compare_reals, 3, takes_ftz, relations});
    };
    for (size_t relations = 1; relations < names.size(); ++relations) {
        add_comparison(names.at(relations), relations);
        add_comparison(format("{}u", names.at(relations)), relations | unordered);
    }
    add_comparison("num", less | equal | greater);
    add_comparison("nan", unordered);
}

} // namespace mock::ptx
