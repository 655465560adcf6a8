#include "compiler/gpu/target.h"

#include "compiler/address_spaces.h"
#include "compiler/gpu/approximations.h"
#include "compiler/gpu/entry.h"
#include "compiler/gpu/memory_model.h"
#include "compiler/gpu/symbols.h"
#include "compiler/lowering/printing.h"
#include "compiler/passes.h"

#include <pinion/gpu_kernel.h>

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/JSON.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

json::Object describe(const Signature &signature, const EntryProperties &properties) {
    json::Array parameters;
    for (const Parameter &parameter : signature.parameters)
        parameters.push_back(json::Object{{"name", parameter.name},
                                          {"type", parameter.type_name},
                                          {"kind", int{parameter.kind}},
                                          {"size", parameter.size}});
    return json::Object{{"name", signature.name},
                        {"parameters", std::move(parameters)},
                        {"required_local_size", json::Array(signature.required_local_size)},
                        {"requires_sub_group_size", signature.required_sub_group_size != 0},
                        {"ignores_groups", properties.ignores_groups},
                        {"dimensions", properties.dimensions},
                        {"dynamic_local_size", properties.dynamic_local_size},
                        {"linear_images", json::Array(properties.linear_images)}};
}

// A variable, unlike a comment or a section, survives ptxas and can be read from a loaded module.
void add_manifest(Module &module, json::Array kernels, json::Object symbols,
                  const Declarations &declarations) {
    std::string text;
    raw_string_ostream(text) << json::Value(
        json::Object{{"version", PINION_GPU_LATEST_ABI_VERSION},
                     {"kernels", std::move(kernels)},
                     {"symbols", std::move(symbols)},
                     {"declarations", json::fixUTF8(declarations.serialized())}});
    Constant *bytes = ConstantDataArray::getString(module.getContext(), text, false);
    new GlobalVariable(module, bytes->getType(), false, GlobalValue::ExternalLinkage, bytes,
                       PINION_GPU_MANIFEST_SYMBOL, nullptr, GlobalValue::NotThreadLocal,
                       global_space);
}

} // namespace

unsigned GpuTarget::variable_space() const {
    return global_space;
}

void GpuTarget::substitute_builtins(Module &module) {
    approximate_builtins(module);
}

std::string GpuTarget::emit(Module &module, const std::vector<Signature> &kernels,
                            const Declarations &declarations, const Options &options) {
    json::Array manifest;
    for (const Signature &kernel : kernels)
        manifest.push_back(describe(kernel, make_entry(module, kernel, *this)));
    add_manifest(module, std::move(manifest), rename_unsafe_symbols(module), declarations);
    lower_printf(module, variable_space(),
                 [&](IRBuilder<> &builder, ArrayRef<Value *> all) { return print(builder, all); });
    if (!options.keep_line_tables)
        StripDebugInfo(module);
    // Clang has marked the quotients and roots that may be inexact, in the library's code too.
    if (options.rounds_correctly)
        for (Function &function : module)
            for (Instruction &instruction : instructions(function))
                instruction.setMetadata(LLVMContext::MD_fpmath, nullptr);
    legalize(module);
    // Even unoptimised code must lose the paths for hardware that the target lacks.
    run_passes(module, *machine_, options.optimize ? "default<O3>" : "default<O1>");
    for (Function &function : module) {
        narrow_local_scopes(function);
        finish(function);
    }
    return generate(module);
}

} // namespace pinion::compiler::gpu
