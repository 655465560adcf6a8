#include "compiler/host/descriptor.h"

#include "compiler/checks/instrumenter.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// The constants below list the fields of kernel.h's structs in order.
static_assert(sizeof(pinion_parameter) == 24 && sizeof(pinion_kernel_descriptor) == 72 &&
              sizeof(pinion_program_descriptor) == 16);

uint32_t flags_of(const GroupFunction &kernel) {
    const auto when = [](bool holds, uint32_t flag) { return holds ? flag : 0; };
    return when(kernel.ignores_groups(), PINION_KERNEL_IGNORES_GROUPS) |
           when(kernel.signature().required_sub_group_size != 0,
                PINION_KERNEL_REQUIRES_SUB_GROUP_SIZE) |
           when(kernel.traversal().row_dimension == 1, PINION_KERNEL_ROWS_ALONG_DIMENSION_1) |
           when(kernel.traversal().prefers_squares, PINION_KERNEL_PREFERS_SQUARES) |
           PINION_KERNEL_SUB_GROUPS_OF(kernel.sub_group_size());
}

class Describer {
public:
    explicit Describer(Module &module) : module_(module), builder_(module.getContext()) {}

    void describe(const std::vector<GroupFunction> &kernels) {
        SmallVector<Constant *> records;
        for (const GroupFunction &kernel : kernels)
            records.push_back(record(kernel));
        GlobalVariable *program =
            define(ConstantStruct::getAnon({array(records), builder_.getInt64(records.size())}));
        if (GlobalValue *namesake = module_.getNamedValue(PINION_PROGRAM_SYMBOL))
            namesake->setName(PINION_PROGRAM_SYMBOL ".user");
        program->setName(PINION_PROGRAM_SYMBOL);
        program->setLinkage(GlobalValue::ExternalLinkage);
    }

    void require(const std::string &features) {
        pinion_program_target target{
            checks::has_plan(module_) ? CheckPlan::program_version : PINION_KERNEL_ABI_VERSION, {}};
        features.copy(target.features, sizeof target.features - 1);
        add_section(PINION_TARGET_SECTION,
                    {reinterpret_cast<const char *>(&target), sizeof target});
    }

    void add_section(StringRef name, StringRef bytes) {
        GlobalVariable *section =
            define(ConstantDataArray::getString(module_.getContext(), bytes, false));
        section->setName(name.drop_front());
        section->setSection(name);
        appendToUsed(module_, {section});
    }

private:
    Constant *record(const GroupFunction &kernel) {
        const Signature &signature = kernel.signature();
        SmallVector<Constant *> parameters;
        for (const Parameter &parameter : signature.parameters)
            parameters.push_back(ConstantStruct::getAnon(
                {text(parameter.name), text(parameter.type_name), builder_.getInt32(parameter.kind),
                 builder_.getInt32(parameter.size)}));
        return ConstantStruct::getAnon({
            text(signature.name),
            &kernel.function(),
            array(parameters),
            builder_.getInt32(static_cast<uint32_t>(parameters.size())),
            builder_.getInt32(flags_of(kernel)),
            builder_.getInt64(kernel.local_memory_size()),
            builder_.getInt64(kernel.private_memory_size()),
            ConstantDataArray::get(module_.getContext(), signature.required_local_size),
        });
    }

    Constant *text(StringRef value) {
        return define(ConstantDataArray::getString(module_.getContext(), value));
    }
    Constant *array(ArrayRef<Constant *> records) {
        return define(ConstantStruct::getAnon(module_.getContext(), records));
    }
    GlobalVariable *define(Constant *value) {
        return new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage,
                                  value);
    }

    Module &module_;
    IRBuilder<> builder_;
};

} // namespace

void describe_program(Module &module, const std::vector<GroupFunction> &kernels,
                      const Declarations &declarations, const std::string &features) {
    Describer describer(module);
    describer.describe(kernels);
    describer.require(features);
    describer.add_section(Declarations::section, declarations.serialized());
}

} // namespace pinion::compiler::host
