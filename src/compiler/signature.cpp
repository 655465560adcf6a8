#include "compiler/signature.h"

#include "compiler/address_spaces.h"
#include "formats/parameter_type.h"
#include "formats/spirv_preparation.h"
#include "support/text.h"

#include <llvm/IR/Constants.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

std::string text_at(const Function &kernel, StringRef list, unsigned index) {
    const MDNode *texts = kernel.getMetadata(list);
    return texts ? cast<MDString>(texts->getOperand(index))->getString().str() : "";
}

// Clang spells float4 as "float __attribute__((ext_vector_type(4)))".
std::string type_name_of(const Function &kernel, unsigned index) {
    const std::string name = text_at(kernel, "kernel_arg_base_type", index);
    const auto [element, rest] = StringRef(name).split(" __attribute__((ext_vector_type(");
    const auto [width, pointer] = rest.split(")))");
    return (element + width + pointer).str();
}

// To an older translator of SPIR-V, images and samplers are pointers, so only their names tell.
pinion_parameter_kind kind_of(const Argument &argument, StringRef type_name) {
    if (type_name == "sampler_t")
        return PINION_PARAMETER_SAMPLER;
    if (argument.getType()->isTargetExtTy() ||
        (argument.getType()->isPointerTy() && image_type_named(type_name)))
        return PINION_PARAMETER_IMAGE;
    if (!argument.getType()->isPointerTy() || argument.hasByValAttr())
        return PINION_PARAMETER_VALUE;
    switch (argument.getType()->getPointerAddressSpace()) {
    case local_space: return PINION_PARAMETER_LOCAL;
    case constant_space: return PINION_PARAMETER_CONSTANT;
    default: return PINION_PARAMETER_GLOBAL;
    }
}

// With the notes of parameter_type.h. Clang names an enum, but not its sign or what integer it is.
std::string noted_type_of(const Argument &argument, const std::string &name) {
    const std::string declared =
        text_at(*argument.getParent(), "kernel_arg_type", argument.getArgNo());
    if (StringRef from_spirv = declared; from_spirv.consume_front(spirv::type_prefix))
        return from_spirv.empty() ? name : from_spirv.str();
    if (size_of_type(element_of(name)) != 0)
        return declared == name ? name : name + aliased_note;
    if (name.starts_with("enum ") && element_of(name) != name && !name.ends_with("**"))
        return format("int*{}{}", signless_note, aliased_note);
    if (const Type *type = argument.getType(); type->isIntegerTy() && name != "sampler_t")
        return format("{}{}{}{}", argument.hasZExtAttr() ? "u" : "",
                      integer_named_for(type->getIntegerBitWidth()),
                      argument.hasZExtAttr() || argument.hasSExtAttr() ? "" : signless_note,
                      aliased_note);
    return name;
}

std::optional<ImageType> image_type_of(const Argument &argument, std::string_view type_name) {
    const auto *type = dyn_cast<TargetExtType>(argument.getType());
    if (!type || type->getName() != "spirv.Image")
        return image_type_named(type_name);
    // The integer parameters are the operands of SPIR-V's OpTypeImage.
    const ArrayRef<unsigned> operands = type->int_params();
    return image_type_in_spirv(operands[0], operands[1], operands[2], operands[3]);
}

Parameter parameter_of(const Argument &argument) {
    const Function &kernel = *argument.getParent();
    const std::string type_name = type_name_of(kernel, argument.getArgNo());
    const pinion_parameter_kind kind = kind_of(argument, type_name);
    Type *stored = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const uint64_t size = kind == PINION_PARAMETER_VALUE
                              ? kernel.getDataLayout().getTypeAllocSize(stored).getFixedValue()
                              : 0;
    // SPIR-V has no list of names, but may name the arguments themselves.
    const std::string name = text_at(kernel, "kernel_arg_name", argument.getArgNo());
    return {name.empty() ? argument.getName().str() : name,
            noted_type_of(argument, type_name),
            kind,
            static_cast<uint32_t>(size),
            text_at(kernel, "kernel_arg_access_qual", argument.getArgNo()) == "read_write",
            image_type_of(argument, type_name).value_or(ImageType{})};
}

bool is_kernel(const Function &function) {
    return function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

uint64_t number_at(const MDNode &numbers, unsigned index) {
    return mdconst::extract<ConstantInt>(numbers.getOperand(index))->getZExtValue();
}

// The hint is a value of the type, and whether that is signed.
std::string hinted_type(const MDNode &hint) {
    const Type *type = cast<ValueAsMetadata>(hint.getOperand(0))->getType();
    const unsigned bits = type->getScalarSizeInBits();
    std::string name = bits == 16 ? "half" : bits == 32 ? "float" : "double";
    if (type->isIntOrIntVectorTy())
        name = format("{}{}", number_at(hint, 1) ? "" : "u", integer_named_for(bits));
    const auto *vector = dyn_cast<FixedVectorType>(type);
    return vector ? format("{}{}", name, vector->getNumElements()) : name;
}

std::string attributes_of(const Function &kernel) {
    std::vector<std::string> attributes;
    for (const char *name :
         {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"}) {
        if (const MDNode *node = kernel.getMetadata(name)) {
            std::vector<std::string> numbers(node->getNumOperands());
            for (unsigned i = 0; i < numbers.size(); ++i)
                numbers[i] = std::to_string(number_at(*node, i));
            attributes.push_back(format("{}({})", name, join(numbers, ",")));
        }
    }
    if (const MDNode *hint = kernel.getMetadata("vec_type_hint"))
        attributes.push_back(format("vec_type_hint({})", hinted_type(*hint)));
    return join(attributes, " ");
}

Declarations::Kernel declarations_of(const Function &kernel) {
    if (!kernel.getMetadata("kernel_arg_name")) // only Clang leaves that list
        return {};
    Declarations::Kernel declared{attributes_of(kernel)};
    for (unsigned i = 0; i < kernel.arg_size(); ++i) {
        Declaration &one = declared.parameters.emplace_back(text_at(kernel, "kernel_arg_type", i));
        one.add_qualifiers(text_at(kernel, "kernel_arg_access_qual", i));
        one.add_qualifiers(text_at(kernel, "kernel_arg_type_qual", i));
    }
    return declared;
}

} // namespace

std::vector<Signature> read_signatures(const Module &module) {
    std::vector<Signature> signatures;
    for (const Function &function : make_filter_range(module, is_kernel)) {
        Signature &signature = signatures.emplace_back();
        signature.name = function.getName();
        for (const Argument &argument : function.args())
            signature.parameters.push_back(parameter_of(argument));
        if (const MDNode *required = function.getMetadata("reqd_work_group_size"))
            for (unsigned d = 0; d < 3; ++d)
                signature.required_local_size[d] = number_at(*required, d);
        if (const MDNode *required = function.getMetadata("intel_reqd_sub_group_size"))
            signature.required_sub_group_size = number_at(*required, 0);
    }
    return signatures;
}

Declarations read_declarations(const Module &module) {
    Declarations all;
    for (const Function &function : make_filter_range(module, is_kernel))
        all.kernels.push_back(declarations_of(function));
    for (const GlobalVariable &variable : module.globals())
        if (variable.getAddressSpace() == global_space && !variable.isDeclaration())
            all.variables_size += module.getDataLayout().getTypeAllocSize(variable.getValueType());
    return all;
}

} // namespace pinion::compiler
