#include "executor/print.h"

#include <bit>
#include <clocale>

namespace mock {
namespace {

template <class T>
std::string through_c_library(const std::string &conversion, T value) {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const locale_t previous = uselocale(plain);
    std::string text(std::snprintf(nullptr, 0, conversion.c_str(), value), '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    uselocale(previous);
    return text;
}

std::string converted(std::string conversion, const PrintRules &rules, PrintValues &values) {
    const char kind = conversion.back();
    if (rules.conversions.find(kind) == std::string_view::npos ||
        (!rules.has_variable_precision && conversion.find(".*") != std::string::npos))
        throw Fault{format("the driver's printf does not document {}", conversion)};
    for (size_t star = 0; (star = conversion.find('*')) != std::string::npos;) {
        const auto size = static_cast<int>(values.number(4));
        if (size < 0 && conversion[star - 1] == '.')
            conversion.erase(star - 1, 2);
        else
            conversion.replace(star, 1, std::to_string(size));
    }
    if (kind == '%')
        return "%";
    if (kind == 's')
        return through_c_library(conversion, values.text().c_str());
    if (std::string_view("aAeEfFgG").find(kind) != std::string_view::npos)
        return through_c_library(conversion, std::bit_cast<double>(values.number(8)));
    if (kind == 'p' || conversion.find('l') != std::string::npos)
        return through_c_library(conversion, values.number(8));
    return through_c_library(conversion, static_cast<uint32_t>(values.number(4)));
}

} // namespace

std::string printed(std::string_view pattern, const PrintRules &rules, PrintValues &values) {
    std::string text;
    for (size_t start = 0; (start = pattern.find('%')) != std::string_view::npos;) {
        const size_t last = pattern.find_first_not_of("-+ #0123456789.*hl", start + 1);
        if (last == std::string_view::npos)
            throw Fault{"a format of printf ends inside a conversion"};
        text += pattern.substr(0, start);
        text += converted(std::string(pattern.substr(start, last + 1 - start)), rules, values);
        pattern.remove_prefix(last + 1);
    }
    return text += pattern;
}

} // namespace mock
