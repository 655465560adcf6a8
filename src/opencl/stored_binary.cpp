#include "opencl/stored_binary.h"

#include "formats/checksum.h"
#include "formats/parameter_type.h"

#include <algorithm>
#include <charconv>
#include <span>

namespace pinion::opencl {
namespace {

constexpr std::string_view magic = "pinion-opencl-binary ";

// Version 1 has no sizes, and its types are the driver's names.
core::Parameter read_parameter(std::string_view line, bool is_version_1) {
    const size_t tab = line.find('\t', 2);
    const size_t end = line.rfind('\t');
    if (tab == std::string_view::npos || line[1] != '\t' || (end == tab) != is_version_1 ||
        line[0] > '0' + PINION_PARAMETER_SAMPLER)
        fail(PI_ERROR_INVALID_BINARY, "the binary has a malformed signature");
    const std::string name(line.substr(2, tab - 2));
    const auto kind = static_cast<pinion_parameter_kind>(line[0] - '0');
    if (is_version_1)
        return parameter_named(name, line.substr(tab + 1), kind);
    core::Parameter parameter{name, std::string(line.substr(tab + 1, end - tab - 1)), kind};
    std::from_chars(line.data() + end + 1, line.data() + line.size(), parameter.size);
    return parameter;
}

} // namespace

bool is_stored_binary(std::string_view bytes) {
    return bytes.starts_with(magic);
}

std::string write_stored_binary(const StoredBinary &binary) {
    std::string bytes = format("{}{}\n", magic, stored_binary_version);
    for (const auto &[kernel, parameters] : binary.signatures) {
        bytes += kernel + '\n';
        for (const core::Parameter &parameter : parameters)
            bytes += format("{}\t{}\t{}\t{}\n", unsigned{*parameter.kind}, parameter.name,
                            parameter.type_name, parameter.size);
    }
    bytes += '\0';
    bytes += binary.driver_binary;
    append_checksum(bytes);
    return bytes;
}

StoredBinary read_stored_binary(std::string_view bytes) {
    const std::optional<std::string_view> contents = verify_checksum(bytes);
    if (!is_stored_binary(bytes)) {
        if (contents)
            fail(PI_ERROR_INVALID_BINARY, "the binary is for another of Pinion's plugins");
        return {{}, bytes};
    }
    const size_t end = contents ? contents->find('\0') : std::string_view::npos;
    if (end == std::string_view::npos)
        fail(PI_ERROR_INVALID_BINARY, "the binary is cut short");
    const std::vector<std::string_view> lines = split(contents->substr(0, end), '\n');
    const std::string_view version = lines.front().substr(magic.size());
    if (version != "1" && version != stored_binary_version)
        fail(PI_ERROR_INVALID_BINARY,
             "the binary has format version {}, but this plugin reads 1 and {}", version,
             stored_binary_version);

    StoredBinary binary{{}, contents->substr(end + 1)};
    core::Signature *kernel = nullptr;
    for (const std::string_view line : std::span(lines).subspan(1)) {
        if (kernel && line[0] >= '0' && line[0] <= '9')
            kernel->push_back(read_parameter(line, version == "1"));
        else
            kernel = &binary.signatures[std::string(line)];
    }
    return binary;
}

core::Parameter parameter_named(std::string name, std::string_view type,
                                pinion_parameter_kind kind) {
    const bool is_plain = kind == PINION_PARAMETER_IMAGE || kind == PINION_PARAMETER_SAMPLER ||
                          size_of_type(element_of(type)) != 0 || type == "void*" ||
                          (type.starts_with("struct ") && type.ends_with('*'));
    return {std::move(name), format("{}{}", type, is_plain ? "" : unresolved_note), kind,
            size_of_type(type)};
}

bool is_known(const core::Signature &signature) {
    return std::ranges::all_of(signature,
                               [](const core::Parameter &p) { return p.kind.has_value(); });
}

} // namespace pinion::opencl
