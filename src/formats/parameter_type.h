// The type of a kernel's parameter as binaries store it: a name in OpenCL C, and then notes on what
// the name cannot say, as in "int*;signless". Each note stands for a pinion_type_flag.
#pragma once

#include <algorithm>
#include <string_view>

namespace pinion {

inline constexpr const char *aliased_note = ";aliased";
inline constexpr const char *signless_note = ";signless";
inline constexpr const char *unresolved_note = ";unresolved";

inline std::string_view without_notes(std::string_view type) {
    return type.substr(0, type.find(';'));
}

/// What a pointer points to. Any other name is its own element.
inline std::string_view element_of(std::string_view name) {
    return name.substr(0, name.size() - (name.ends_with('*') ? 1 : 0));
}

/// The size of a scalar or vector type of OpenCL C, and 0 for any other name.
inline size_t size_of_type(std::string_view name) {
    using Entry = std::pair<std::string_view, size_t>;
    constexpr Entry scalars[] = {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2},
                                 {"half", 2}, {"int", 4},   {"uint", 4},  {"float", 4},
                                 {"long", 8}, {"ulong", 8}, {"double", 8}};
    constexpr Entry widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
    const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    const auto *scalar = std::ranges::find(scalars, name.substr(0, digits), &Entry::first);
    const auto *width = std::ranges::find(widths, name.substr(digits), &Entry::first);
    return scalar != std::end(scalars) && width != std::end(widths) ? scalar->second * width->second
                                                                    : 0;
}

/// OpenCL C's signed integer of that many bits, or "".
inline const char *integer_named_for(size_t bits) {
    return bits == 8    ? "char"
           : bits == 16 ? "short"
           : bits == 32 ? "int"
           : bits == 64 ? "long"
                        : "";
}

} // namespace pinion
