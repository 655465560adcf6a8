#include "opencl/type_probe.h"

#include "formats/parameter_type.h"
#include "opencl/build.h"
#include "support/log.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

using core::Parameter;

struct Candidate {
    std::string name;
    std::string extension; // without which the compiler does not know the name
};

// A probe's first size is 1 for none of these, 2 for an enum, and from 3 up for one of them.
constexpr size_t enum_code = 2;
constexpr size_t first_candidate_code = 3;

std::vector<Candidate> candidates() {
    std::vector<Candidate> all{{"sampler_t"}, {"void"}};
    for (const std::string scalar : {"char", "uchar", "short", "ushort", "int", "uint", "long",
                                     "ulong", "half", "float", "double"})
        for (const std::string width : {"", "2", "3", "4", "8", "16"})
            all.push_back({scalar + width, scalar == "double"                   ? "cl_khr_fp64"
                                           : scalar == "half" && !width.empty() ? "cl_khr_fp16"
                                                                                : ""});
    return all;
}

// An enum is compatible with its integer, as a typedef is, but not with another enum.
constexpr const char *enum_test = R"(
enum pinion_unsigned { pinion_zero };
enum pinion_signed { pinion_minus_one = -1 };
#define PINION_IS_ENUM(T) \
    ((__builtin_types_compatible_p(T, uint) && !__builtin_types_compatible_p(T, enum pinion_unsigned)) || \
     (__builtin_types_compatible_p(T, int) && !__builtin_types_compatible_p(T, enum pinion_signed)))
)";

// The source may have left a macro of any name behind, and may end in the middle of a line.
std::string classifier() {
    std::string text = "\n\n";
    std::string choices;
    size_t code = first_candidate_code;
    for (const auto &[name, extension] : candidates()) {
        text += format(
            "#if {}\n#undef {}\n#define PINION_IS_{}(T) "
            "__builtin_types_compatible_p(T, {})\n#else\n#define PINION_IS_{}(T) 0\n#endif\n",
            extension.empty() ? "1" : format("defined({})", extension), name, name, name, name);
        choices += format("PINION_IS_{}(T) ? {} : ", name, code++);
    }
    return format("{}{}#define PINION_CODE(T) (PINION_IS_ENUM(T) ? {} : {}1)\n", text, enum_test,
                  enum_code, choices);
}

// A type that has no name, such as a pointer to an array, is reported with other characters.
bool can_be_probed(const Parameter &parameter) {
    const std::string_view element = element_of(without_notes(parameter.type_name));
    return parameter.type_name.ends_with(unresolved_note) && !element.empty() &&
           element.find_first_of("*()[]<>:") == std::string_view::npos;
}

std::string probe_for(const Parameter &parameter, size_t index) {
    const std::string_view name = without_notes(parameter.type_name);
    const std::string_view element = element_of(name);
    const bool is_value = parameter.kind == PINION_PARAMETER_VALUE;
    const std::string type =
        is_value || element != name ? std::string(element) : format("__typeof__(*({})0)", name);
    return format(
        "#undef {}\n__kernel __attribute__((reqd_work_group_size(PINION_CODE({}), {}, 1)))"
        " void pinion_probe_{}(void) {{}}\n",
        element.substr(element.rfind(' ') + 1), type,
        is_value ? format("sizeof({}) + 1", type) : "1", index);
}

void apply(Parameter &parameter, size_t code, size_t size) {
    const std::vector<Candidate> all = candidates();
    if (code == 0 || code >= first_candidate_code + all.size())
        return;
    const char *pointer = parameter.kind == PINION_PARAMETER_VALUE ? "" : "*";
    parameter.size = size;
    if (code < enum_code)
        parameter.type_name = std::string(without_notes(parameter.type_name));
    else if (code == enum_code)
        parameter.type_name = format("int{}{}{}", pointer, signless_note, aliased_note);
    else if (const std::string &name = all[code - first_candidate_code].name; name == "sampler_t")
        parameter = {parameter.name, name, PINION_PARAMETER_SAMPLER};
    else
        parameter.type_name = format("{}{}{}", name, pointer, aliased_note);
}

} // namespace

void resolve_types(Signatures &signatures, const Context &context, cl_device_id device,
                   const std::string &source, const std::string &options) {
    std::map<std::string, std::vector<Parameter *>> by_type;
    for (auto &[kernel, parameters] : signatures)
        for (Parameter &parameter : parameters)
            if (can_be_probed(parameter))
                by_type[parameter.type_name].push_back(&parameter);
    if (by_type.empty())
        return;

    core::Code code{core::Code::Form::source, source + classifier()};
    for (size_t index = 0; const auto &[type, parameters] : by_type)
        code.bytes += probe_for(*parameters.front(), index++);
    std::string messages;
    OwnedProgram probes;
    try {
        core::BuildReport report{messages};
        probes = build_program(context, device, code, options + " -w", report);
    } catch (const Error &error) {
        if (error.code() != PI_ERROR_BUILD_PROGRAM_FAILURE)
            throw;
        return log("compiler", "the driver does not resolve typedefs: {}", messages);
    }
    for (size_t index = 0; const auto &[type, parameters] : by_type) {
        const OwnedKernel probe(
            cl.clCreateKernel.make(probes.get(), format("pinion_probe_{}", index++).c_str()));
        const auto answer = cl.clGetKernelWorkGroupInfo.get<core::Size3>(
            probe.get(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        for (Parameter *parameter : parameters)
            apply(*parameter, answer[0], answer[1] - 1);
    }
}

} // namespace pinion::opencl
