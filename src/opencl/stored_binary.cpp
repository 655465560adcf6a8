#include "opencl/stored_binary.h"

#include "support/seal.h"

#include <algorithm>
#include <span>

namespace pinion::opencl {
namespace {

constexpr std::string_view magic = "pinion-opencl-binary ";
constexpr std::string_view version = "1";

plugin::Parameter read_parameter(std::string_view line) {
    const size_t tab = line.find('\t', 2);
    if (tab == std::string_view::npos || line[1] != '\t' ||
        line[0] > '0' + PINION_PARAMETER_SAMPLER)
        fail(PI_ERROR_INVALID_BINARY, "the binary has a malformed signature");
    const std::string_view type = line.substr(tab + 1);
    return {std::string(line.substr(2, tab - 2)), std::string(type),
            static_cast<pinion_parameter_kind>(line[0] - '0'), size_of_type(type)};
}

} // namespace

bool is_stored_binary(std::string_view bytes) {
    return bytes.starts_with(magic);
}

std::string write_stored_binary(const StoredBinary &binary) {
    std::string bytes = format("{}{}\n", magic, version);
    for (const auto &[kernel, parameters] : binary.signatures) {
        bytes += kernel + '\n';
        for (const plugin::Parameter &parameter : parameters)
            bytes += format("{}\t{}\t{}\n", unsigned{*parameter.kind}, parameter.name,
                            parameter.type_name);
    }
    bytes += '\0';
    bytes += binary.driver_binary;
    seal(bytes);
    return bytes;
}

StoredBinary read_stored_binary(std::string_view bytes) {
    const std::optional<std::string_view> contents = unseal(bytes);
    if (!is_stored_binary(bytes)) {
        if (contents)
            fail(PI_ERROR_INVALID_BINARY, "the binary is for another of Pinion's plugins");
        return {{}, bytes};
    }
    const size_t end = contents ? contents->find('\0') : std::string_view::npos;
    if (end == std::string_view::npos)
        fail(PI_ERROR_INVALID_BINARY, "the binary is cut short");
    const std::vector<std::string_view> lines = split(contents->substr(0, end), '\n');
    if (const std::string_view found = lines.front().substr(magic.size()); found != version)
        fail(PI_ERROR_INVALID_BINARY, "the binary has format version {}, but this plugin reads {}",
             found, version);

    StoredBinary binary{{}, contents->substr(end + 1)};
    plugin::Signature *kernel = nullptr;
    for (const std::string_view line : std::span(lines).subspan(1)) {
        if (kernel && line[0] >= '0' && line[0] <= '9')
            kernel->push_back(read_parameter(line));
        else
            kernel = &binary.signatures[std::string(line)];
    }
    return binary;
}

size_t size_of_type(std::string_view name) {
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

} // namespace pinion::opencl
