#include "formats/declarations.h"

#include "support/error.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace pinion {
namespace {

constexpr std::string_view declarations_header = "pinion-declarations 1\n";

// In the order of Declaration::Access.
constexpr std::array<std::string_view, 4> access_names{"none", "read_only", "write_only",
                                                       "read_write"};

// Removes and returns what comes before the first tab.
std::string_view take_column(std::string_view &line) {
    const std::string_view column = line.substr(0, line.find('\t'));
    line.remove_prefix(std::min(column.size() + 1, line.size()));
    return column;
}

// The name of an anonymous struct has the name of its file, which may hold anything.
std::string on_one_line(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    return text;
}

bool read_line(Declarations &all, std::string_view line) {
    const std::string_view tag = take_column(line);
    if (tag == "variables")
        return std::from_chars(line.begin(), line.end(), all.variables_size).ec == std::errc{};
    if (tag == "kernel") {
        all.kernels.push_back({std::string(line)});
        return true;
    }
    if (tag != "parameter" || all.kernels.empty())
        return false;
    Declaration &parameter = all.kernels.back().parameters.emplace_back();
    parameter.add_qualifiers(take_column(line));
    parameter.type_name = line;
    return true;
}

} // namespace

void Declaration::add_qualifiers(std::string_view words) {
    for (const std::string_view word : split(words, ' ')) {
        if (const auto *name = std::ranges::find(access_names, word); name != access_names.end())
            access = static_cast<Access>(name - access_names.begin());
        is_const |= word == "const";
        is_restrict |= word == "restrict";
        is_volatile |= word == "volatile";
    }
}

Declarations Declarations::read(std::string_view text) {
    Declarations all;
    if (!text.starts_with(declarations_header))
        return all;
    for (const std::string_view line : split(text.substr(declarations_header.size()), '\n'))
        if (!read_line(all, line))
            fail(PI_ERROR_INVALID_BINARY, "the program's declarations have the line '{:.80}'",
                 line);
    return all;
}

std::string Declarations::serialized() const {
    std::string text = format("{}variables\t{}\n", declarations_header, variables_size);
    for (const Kernel &kernel : kernels) {
        text += format("kernel\t{}\n", kernel.attributes);
        for (const Declaration &one : kernel.parameters)
            text += format("parameter\t{}{}{}{}\t{}\n",
                           access_names.at(static_cast<size_t>(one.access)),
                           one.is_const ? " const" : "", one.is_restrict ? " restrict" : "",
                           one.is_volatile ? " volatile" : "", on_one_line(one.type_name));
    }
    return text;
}

} // namespace pinion
