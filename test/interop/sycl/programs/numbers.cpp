#include "cases.h"

#include <cmath>
#include <complex>

using namespace sycl;

// Computes a list of numbers on the device and on the host, for several inputs.
template <class T, class Function>
static void compare(sycl::queue &queue, double tolerance, Function function) {
    using List = decltype(function(T()));
    const auto input = [](size_t i) { return T(0.125F + i / 32.F); };
    List *lists = shared<List>(queue, 24);
    queue.parallel_for(24, [=](id<1> i) { lists[i] = function(input(i)); }).wait();
    for (size_t i = 0; i < 24; ++i) {
        const List wanted = function(input(i));
        for (size_t k = 0; k < wanted.size(); ++k)
            if (!(std::abs(lists[i][k] - wanted[k]) <=
                  tolerance * std::max(1., std::abs(wanted[k]))))
                throw std::runtime_error("number " + std::to_string(k) + " is " +
                                         std::to_string(lists[i][k]) + ", not " +
                                         std::to_string(wanted[k]));
    }
}

template <class... Numbers>
static auto list(Numbers... numbers) {
    return std::array{static_cast<double>(numbers)...};
}

template <class T>
static auto own(T &variable) {
    return address_space_cast<access::address_space::private_space, access::decorated::no>(
        &variable);
}

static const auto of_sycl = [](auto x) {
    using T = decltype(x);
    const T y = x + T(1);
    T whole{}, cosine{}, below{};
    int exponent = 0, quotient = 0, sign = 0;
    const T parts[] = {modf(y, own(whole)),
                       sincos(x, own(cosine)),
                       fract(y, own(below)),
                       frexp(x, own(exponent)),
                       remquo(y, T(0.3F), own(quotient)),
                       lgamma_r(x, own(sign))};
    return list(sycl::acos(x), sycl::acosh(y), sycl::acospi(x), sycl::asin(x), sycl::asinh(x),
                sycl::atan(x), sycl::atan2(x, y), sycl::atanh(x), sycl::cbrt(x), sycl::ceil(y),
                sycl::copysign(x, -y), sycl::cos(x), sycl::cosh(x), sycl::cospi(x), sycl::erf(x),
                sycl::erfc(x), sycl::exp(x), sycl::exp2(x), sycl::exp10(x), sycl::expm1(x),
                sycl::fdim(y, x), sycl::fma(x, y, x), sycl::fmax(x, y), sycl::fmod(y, x),
                sycl::hypot(x, y), sycl::ilogb(x), sycl::ldexp(x, 3), sycl::lgamma(x), sycl::log(x),
                sycl::log2(x), sycl::log10(x), sycl::log1p(x), sycl::logb(x), sycl::mad(x, y, x),
                sycl::maxmag(x, -y), sycl::nextafter(x, y), sycl::pow(y, x), sycl::pown(x, 3),
                sycl::powr(x, y), sycl::remainder(y, x), sycl::rint(y), sycl::rootn(x, 3),
                sycl::round(y), sycl::rsqrt(x), sycl::sin(x), sycl::sinh(x), sycl::sinpi(x),
                sycl::sqrt(x), sycl::tan(x), sycl::tanh(x), sycl::tgamma(y), sycl::trunc(y),
                sycl::degrees(x), sycl::clamp(x, T(0.3F), T(0.6F)), sycl::mix(x, y, x),
                sycl::smoothstep(T(0), y, x), sycl::step(T(0.5F), x), sycl::sign(x),
                sycl::max(x, T(0.5F)), sycl::min(x, T(0.5F)), sycl::isnan(x),
                sycl::isinf(y / (x - x)), sycl::isfinite(x), sycl::isnormal(x), sycl::signbit(-x),
                sycl::isgreater(y, x), sycl::select(x, y, true), parts[0], parts[1], parts[2],
                parts[3], parts[4], parts[5], whole, cosine, below, exponent, quotient, sign);
};

CASE(sycl_s_functions_of_floats) {
    compare<float>(queue, 2e-6, of_sycl);
}

CASE(sycl_s_functions_of_doubles) {
    compare<double>(queue, 1e-14, of_sycl);
}

CASE(sycl_s_functions_of_halves) {
    NEEDS(fp16);
    compare<half>(queue, 4e-3, of_sycl);
}

CASE(fast_functions) {
    compare<float>(queue, 2e-3, [](float x) {
        return list(native::exp(x), native::log(x), native::sin(x), native::divide(1.F, x),
                    native::rsqrt(x), native::powr(x, x), half_precision::cos(x),
                    half_precision::recip(x), fast_length(float2(x)));
    });
}

static const auto of_the_standard = [](auto x) {
    decltype(x) whole{};
    int exponent = 0;
    const auto fraction = std::modf(5 * x, &whole), mantissa = std::frexp(x, &exponent);
    return list(std::sin(x), std::cos(x), std::tan(x), std::asin(x), std::atan2(x, x + 1),
                std::sinh(x), std::exp(x), std::exp2(x), std::expm1(x), std::log(x), std::log1p(x),
                std::pow(x, x), std::sqrt(x), std::cbrt(x), std::hypot(x, x), std::erf(x),
                std::tgamma(x), std::fabs(-x), std::floor(9 * x), std::round(9 * x),
                std::fmod(9 * x, x + 1), std::fmin(x, 1 - x), std::fma(x, x, x), std::ldexp(x, 2),
                std::scalbn(x, 2), std::isnan(x), std::isinf(x), std::copysign(x, -x), fraction,
                whole, mantissa, exponent);
};

CASE(the_standard_s_functions) {
    compare<float>(queue, 2e-6, of_the_standard);
    compare<double>(queue, 1e-14, of_the_standard);
}

static const auto of_complex_numbers = [](auto x) {
    const std::complex z(x, 1 - x), w(x + 2, -x);
    return list((z * w).real(), (z / w).imag(), std::abs(z), std::arg(z), std::exp(z).imag(),
                std::log(w).real(), std::sqrt(z).real(), std::pow(z, w).real(), std::sin(z).imag(),
                std::tanh(z).real(), std::polar(x, x).imag());
};

CASE(complex_numbers) {
    compare<float>(queue, 1e-5, of_complex_numbers);
    compare<double>(queue, 1e-13, of_complex_numbers);
}

CASE(integers) {
    compare<float>(queue, 0, [](float x) {
        const int i = x * 32000;
        const unsigned u = i * 2654435761U;
        const long l = -1234567L * u;
        const auto c = static_cast<int8_t>(i);
        return list(sycl::abs(c), abs_diff(i, 999), add_sat(c, c), sub_sat(u, 1U << 31), hadd(u, u),
                    rhadd(i, 2), clz(u), ctz(i), popcount(l), rotate(u, 7U), mul_hi(l, l),
                    mad_hi(u, u, u), mad_sat(i, i * 9, i), mul24(i, 3), mad24(i, 5, i),
                    upsample(c, uint8_t{3}), sycl::clamp(l, -5L, 5L), sycl::min(u, 77U), l / i,
                    l % i, bit_cast<int>(x));
    });
}

CASE(vectors) {
    compare<float>(queue, 2e-6, [](float x) {
        float4 a(x, 1 - x, 2, -3 * x);
        const float3 b = a.swizzle<2, 0, 1>();
        float values[8] = {};
        a.store(1, own(values[0]));
        float8 wide;
        wide.load(0, own(std::as_const(values[0])));
        a.lo() = a.hi() * 2.F;
        const int4 flags = a > 0.F;
        const uchar4 bytes = (fabs(a) * 40.F).convert<uint8_t, rounding_mode::rtp>();
        const double2 doubles = float2(a.hi()).convert<double>();
        return list(dot(a, a), length(b), normalize(b).y(), cross(b, float3(1, 2, 3)).z(),
                    distance(a, -a), wide.s7(), flags.x(), flags.y(), any(flags), all(flags),
                    select(a, -a, flags).x(), bytes.w(), bytes.as<vec<uint32_t, 1>>()[0],
                    a.convert<int, rounding_mode::rtn>().w(), sin(wide).s5(), fmax(a, 0.5F).w(),
                    sycl::max(a, -a).z(), sycl::min(a, 0.5F).x(), doubles.y(), isnan(a).x(),
                    (int16(x * 99) << 2).sF());
    });
}

CASE(arrays_of_numbers) {
    compare<double>(queue, 1e-14, [](double x) {
        const marray<double, 5> a(x, 1., 2 * x, -x, 4.), b = exp(a) + fabs(a) * 2.;
        const marray<bool, 5> flags = a < 0.5;
        return list(b[0], b[4], flags[0], flags[3], pow(b, a)[2],
                    dot(marray<double, 3>(x), marray<double, 3>(2.)),
                    clamp(marray<int, 7>(int(x * 20)), 3, 9)[6]);
    });
}

CASE(brain_floats) {
    compare<float>(queue, 1e-2, [](float x) {
        const ext::oneapi::bfloat16 b = x;
        return list(float(b), float(b * b + b));
    });
}
