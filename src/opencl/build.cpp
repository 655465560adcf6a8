#include "opencl/build.h"

#include "formats/object_code.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

using core::Code;

OwnedProgram from_source(const Context &context, const std::string &source) {
    const char *text = source.c_str();
    const size_t size = source.size();
    return OwnedProgram(cl.clCreateProgramWithSource.make(context.get(), 1U, &text, &size));
}

OwnedProgram from_binary(const Context &context, cl_device_id device, std::string_view binary) {
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    const size_t size = binary.size();
    return OwnedProgram(
        cl.clCreateProgramWithBinary.make(context.get(), 1U, &device, &size, &bytes, nullptr));
}

OwnedProgram from_code(const Context &context, cl_device_id device, const Code &code) {
    if (code.form == Code::Form::source)
        return from_source(context, code.bytes);
    if (code.form == Code::Form::binary)
        return from_binary(context, device, code.bytes);
    const auto &create = static_cast<const Platform &>(context.platform()).create_with_il();
    return OwnedProgram(create.make(context.get(), code.bytes.data(), code.bytes.size()));
}

std::string options_for(const Code &code, const std::string &options) {
    return code.form == Code::Form::source ? "-cl-kernel-arg-info " + options : options;
}

// Whether the text mentions any way to read a file or the clock. A driver does not report what it
// read, so such a build's inputs are unknown.
bool may_have_other_inputs(std::string text) {
    std::erase_if(
        text, [](char c) { return c == '\\' || c == '\n' || c == '\r' || c == ' ' || c == '\t'; });
    const auto ways = {"include", "import", "embed", "imacros", "?\?/", "@", "__DATE__", "__TIME"};
    return std::ranges::any_of(
        ways, [&](const char *way) { return text.find(way) != std::string::npos; });
}

// Fetches the log and throws if the build failed. Some drivers have no log after refusing the
// options, so a failure to fetch it is ignored.
void check_build(cl_int result, const char *call, cl_program program, cl_device_id device,
                 const Code &code, const std::string &options, core::BuildReport &report) {
    const auto &info = cl.clGetProgramBuildInfo;
    if (size_t size = 0;
        program && info.raw(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size) == CL_SUCCESS)
        report.log = info.text(program, device, CL_PROGRAM_BUILD_LOG);
    check(result, call);
    if (code.form != Code::Form::source || !may_have_other_inputs(code.bytes + options))
        report.inputs = "";
}

std::vector<cl_program> handles_of(const std::vector<OwnedProgram> &programs) {
    std::vector<cl_program> handles;
    for (const OwnedProgram &program : programs)
        handles.push_back(program.get());
    return handles;
}

OwnedProgram link_objects(const Context &context, cl_device_id device, const Code &code,
                          const std::string &options, core::BuildReport &report) {
    std::vector<OwnedProgram> objects;
    for (const std::string_view binary : read_objects(code.bytes, ObjectCode::opencl))
        objects.push_back(from_binary(context, device, binary));
    cl_int result = CL_SUCCESS;
    OwnedProgram linked(cl.clLinkProgram.raw(
        context.get(), 1, &device, options.c_str(), static_cast<cl_uint>(objects.size()),
        handles_of(objects).data(), nullptr, nullptr, &result));
    check_build(result, cl.clLinkProgram.name, linked.get(), device, code, options, report);
    return linked;
}

} // namespace

OwnedProgram build_program(const Context &context, cl_device_id device, const Code &code,
                           const std::string &options, core::BuildReport &report) {
    if (code.form == Code::Form::objects)
        return link_objects(context, device, code, options, report);
    OwnedProgram program = from_code(context, device, code);
    const cl_int result = cl.clBuildProgram.raw(
        program.get(), 1, &device, options_for(code, options).c_str(), nullptr, nullptr);
    check_build(result, cl.clBuildProgram.name, program.get(), device, code, options, report);
    return program;
}

OwnedProgram compile_program(const Context &context, cl_device_id device, const Code &code,
                             const std::string &options, core::BuildReport &report) {
    OwnedProgram program = from_code(context, device, code);
    std::vector<OwnedProgram> headers;
    std::vector<const char *> names;
    for (const auto &[name, text] : code.headers) {
        headers.push_back(from_source(context, text));
        names.push_back(name.c_str());
    }
    const cl_int result = cl.clCompileProgram.raw(
        program.get(), 1, &device, options_for(code, options).c_str(),
        static_cast<cl_uint>(names.size()), names.empty() ? nullptr : handles_of(headers).data(),
        names.empty() ? nullptr : names.data(), nullptr, nullptr);
    check_build(result, cl.clCompileProgram.name, program.get(), device, code, options, report);
    return program;
}

// Some drivers write to every place in the list, even a null one, so each gets room.
std::string driver_binary(cl_program program, cl_device_id device) {
    const auto devices = cl.clGetProgramInfo.list<cl_device_id>(program, CL_PROGRAM_DEVICES);
    std::vector<std::string> binaries;
    for (const size_t size : cl.clGetProgramInfo.list<size_t>(program, CL_PROGRAM_BINARY_SIZES))
        binaries.emplace_back(size, '\0');
    std::vector<char *> places;
    for (std::string &binary : binaries)
        places.push_back(binary.data());
    cl.clGetProgramInfo(program, cl_uint{CL_PROGRAM_BINARIES}, places.size() * sizeof(char *),
                        static_cast<void *>(places.data()), nullptr);
    return binaries.at(static_cast<size_t>(std::ranges::find(devices, device) - devices.begin()));
}

} // namespace pinion::opencl
