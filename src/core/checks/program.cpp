#include "core/checks/program.h"

#include "formats/bytes.h"
#include "formats/code_size.h"
#include "formats/object_code.h"
#include "formats/source_text.h"
#include "formats/spirv.h"

#include <elf.h>

#include <algorithm>

namespace pinion::core {
namespace {

// A build for each device that the inputs were compiled for, with all their objects as its code.
std::vector<Program::Build> gather_objects(const Devices &devices, std::span<Program *const> inputs,
                                           bool is_library) {
    std::vector<Program::Build> builds;
    for (Device *device : devices) {
        Code code{Code::Form::objects,
                  is_library ? ObjectCode{ObjectCode::library, ""}.serialized() : ""};
        size_t count = 0;
        for (const Program *input : inputs) {
            for (const Program::Build &build : input->builds()) {
                if (build.device == device && !build.object().empty()) {
                    code.bytes += build.object();
                    ++count;
                }
            }
        }
        if (count != 0 && count != inputs.size())
            fail(PI_ERROR_INVALID_OPERATION,
                 "only {} of the {} inputs are compiled for device '{}'", count, inputs.size(),
                 device->properties().name);
        if (count != 0 && std::ranges::count(builds, device, &Program::Build::device) == 0)
            builds.push_back({device, std::make_shared<Code>(std::move(code))});
    }
    if (builds.empty())
        fail(PI_ERROR_INVALID_OPERATION, "no input has been compiled for the devices");
    return builds;
}

// DPC++ takes any OpenCL device for one of Intel's, and so prefers such code to SPIR-V.
void check_is_not_intel_s(std::string_view bytes) {
    constexpr Elf64_Half intel_graphics = 205;
    if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof(Elf64_Ehdr))
        return;
    const auto header = read_at<Elf64_Ehdr>(bytes, 0);
    if (header.e_machine == intel_graphics ||
        (header.e_type >= ET_LOPROC && bytes.find(".ocl.") != std::string_view::npos))
        fail(PI_ERROR_INVALID_BINARY,
             "the binary was built ahead of time for Intel's driver; build a SYCL program with "
             "-fsycl-targets=spir64, so that it has SPIR-V");
}

} // namespace

Code checked_source(std::string_view text) {
    check_code_size(text.size());
    if (text.ends_with('\0'))
        text.remove_suffix(1);
    return {Code::Form::source, std::string(without_byte_order_mark(text))};
}

Code checked_spirv(const Context &context, std::string_view bytes) {
    if (std::ranges::all_of(context.devices(),
                            [](Device *d) { return d->properties().il_version.empty(); }))
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "no device of the context takes SPIR-V");
    check_code_size(bytes.size());
    if (bytes.size() < spirv::Module::header_size || bytes.size() % 4 != 0 ||
        !spirv::is_module(bytes))
        fail(PI_ERROR_INVALID_VALUE, "the {} bytes at il are not a SPIR-V module", bytes.size());
    return {Code::Form::spirv, std::string(bytes)};
}

Code checked_binary(const Device &device, std::string_view bytes) {
    check_code_size(bytes.size());
    if (is_object_code(bytes)) {
        read_objects(bytes,
                     device.compiler_target().empty() ? ObjectCode::opencl : ObjectCode::bitcode);
        return {Code::Form::objects, std::string(bytes)};
    }
    check_is_not_source(bytes);
    if (!device.compiler_target().empty())
        check_is_not_intel_s(bytes);
    device.check_binary(bytes);
    return {Code::Form::binary, std::string(bytes)};
}

Headers checked_headers(const Program &program, std::span<Program *const> headers,
                        const char *const *names) {
    const Code::Form form = program.builds().front().code->form;
    if (form != Code::Form::source && form != Code::Form::spirv)
        fail(PI_ERROR_INVALID_OPERATION,
             "only a program made from source or SPIR-V can be compiled");
    Headers texts;
    for (size_t i = 0; i < headers.size() && form == Code::Form::source; ++i) {
        const std::shared_ptr<const Code> header = headers[i]->builds().front().code;
        if (!names || !names[i])
            fail(PI_ERROR_INVALID_VALUE, "header_names[{}] is null", i);
        if (header->form != Code::Form::source)
            fail(PI_ERROR_INVALID_PROGRAM, "headers[{}] was not made from source", i);
        texts.emplace(names[i], header->bytes);
    }
    return texts;
}

Ref<Program> gather_for_link(Context &context, const Devices &devices,
                             std::span<Program *const> inputs, bool is_library) {
    if (inputs.empty())
        fail(PI_ERROR_INVALID_VALUE, "input_count is 0");
    for (const Program *input : inputs)
        input->require_context(context, "a program in inputs");
    for (const Device *device : devices)
        context.require_device(*device);
    return make<Program>(
        context, gather_objects(devices.empty() ? context.devices() : devices, inputs, is_library));
}

} // namespace pinion::core
