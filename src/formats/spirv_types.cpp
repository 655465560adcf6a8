#include "formats/spirv_types.h"

#include "formats/image_type.h"
#include "formats/parameter_type.h"
#include "support/text.h"

#include <set>

namespace pinion::spirv {
namespace {

enum StorageClass : uint32_t {
    constant_storage = 0,
    local_storage = 4,
    global_storage = 5,
    function_storage = 7, // of a struct that is passed by value
};

struct Declaration {
    uint32_t id;
    uint32_t type;
    bool is_zero_extended;
    bool is_sign_extended;
};

using Names = std::map<uint32_t, std::string>;

std::string name_of_type(const Instruction &at, Names &earlier) {
    switch (at.opcode) {
    case op_type_int: return integer_named_for(at[1]);
    case op_type_float: return at[1] == 16 ? "half" : at[1] == 32 ? "float" : "double";
    case op_type_vector: return format("{}{}", earlier[at[1]], at[2]);
    case op_type_image:
        return std::string(name_of_image_type(image_type_in_spirv(at[2], at[3], at[4], at[5])));
    case op_type_sampler: return "sampler_t";
    default: return at[1] == function_storage ? "" : earlier[at[2]] + '*';
    }
}

std::optional<pinion_parameter_kind> kind_of_type(const Instruction &at) {
    switch (at.opcode) {
    case op_type_int:
    case op_type_float:
    case op_type_vector:
    case op_type_struct: return PINION_PARAMETER_VALUE;
    case op_type_image: return PINION_PARAMETER_IMAGE;
    case op_type_sampler: return PINION_PARAMETER_SAMPLER;
    case op_type_pointer:
        switch (at[1]) {
        case constant_storage: return PINION_PARAMETER_CONSTANT;
        case local_storage: return PINION_PARAMETER_LOCAL;
        case global_storage: return PINION_PARAMETER_GLOBAL;
        case function_storage: return PINION_PARAMETER_VALUE;
        default: return {};
        }
    default: return {};
    }
}

// `name` is that of the type, as if signed.
std::string type_of(const Declaration &parameter, const std::string &name,
                    std::string_view listed) {
    if (listed == "void*")
        return std::string(listed);
    if (name.ends_with("_t"))
        return name;
    if (size_of_type(element_of(name)) == 0)
        return "";
    if (parameter.is_zero_extended || listed == 'u' + name)
        return 'u' + name;
    const bool has_unsigned_twin = size_of_type(element_of('u' + name)) != 0;
    const bool is_certain = !has_unsigned_twin || parameter.is_sign_extended || listed == name;
    return is_certain ? name : name + signless_note;
}

std::vector<std::string_view> list_for(const std::string &kernel,
                                       const std::set<std::string> &strings) {
    const std::string prefix = format("{}{}.", type_list_prefix, kernel);
    const auto found = strings.lower_bound(prefix);
    if (found == strings.end() || !found->starts_with(prefix))
        return {};
    return split(std::string_view(*found).substr(prefix.size()), ',');
}

} // namespace

// Entry points, strings, decorations and types all come before the functions.
std::map<std::string, std::vector<Parameter>> kernel_parameters(const Module &module) {
    constexpr uint32_t zero_extension = 0;
    constexpr uint32_t sign_extension = 1;
    std::map<std::string, uint32_t> kernels;
    std::set<std::string> strings;
    std::set<std::pair<uint32_t, uint32_t>> attributes;
    Names names, type_names;
    std::map<uint32_t, std::optional<pinion_parameter_kind>> kinds;
    std::map<uint32_t, std::vector<Declaration>> functions;
    uint32_t function = 0;
    for (const Instruction &at : module.instructions()) {
        if (const auto kind = kind_of_type(at))
            kinds[at[0]] = kind;
        if (at.opcode == op_entry_point)
            kernels[at.text(2)] = at[1];
        else if (at.opcode == op_name)
            names[at[0]] = at.text(1);
        else if (at.opcode == op_string)
            strings.insert(at.text(1));
        else if (at.is_decoration(parameter_attribute))
            attributes.emplace(at[0], at[2]);
        else if (at.opcode >= op_type_int &&
                 (at.opcode <= op_type_sampler || at.opcode == op_type_pointer))
            type_names[at[0]] = name_of_type(at, type_names).substr(0, 32); // bounds deep nesting
        else if (at.opcode == op_function)
            function = at[1];
        else if (at.opcode == op_function_parameter)
            functions[function].push_back({at[1], at[0],
                                           attributes.contains({at[1], zero_extension}),
                                           attributes.contains({at[1], sign_extension})});
    }

    std::map<std::string, std::vector<Parameter>> parameters;
    for (const auto &[kernel, id] : kernels) {
        const std::vector<Declaration> &declared = functions[id];
        std::vector<std::string_view> listed = list_for(kernel, strings);
        if (listed.size() != declared.size()) // the name of a C++ template may contain commas
            listed.assign(declared.size(), "");
        std::vector<Parameter> &own = parameters[kernel];
        for (size_t i = 0; const Declaration &one : declared)
            own.push_back(
                {names[one.id], type_of(one, type_names[one.type], listed[i++]), kinds[one.type]});
    }
    return parameters;
}

} // namespace pinion::spirv
