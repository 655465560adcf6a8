#include "compiler/frontend/spirv_reader.h"

#include "compiler/address_spaces.h"
#include "compiler/frontend/objects.h"
#include "compiler/inputs.h"
#include "compiler/resources.h"
#include "formats/spirv_preparation.h"
#include "support/error.h"
#include "support/process.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// A call of a work-item function, which takes a dimension if the variable is a vector.
Value *call_built_in(IRBuilder<> &builder, StringRef name, Type *type,
                     std::optional<unsigned> dimension) {
    Module &module = *builder.GetInsertBlock()->getModule();
    Type *result =
        name.ends_with("mask")
            ? type
            : builder.getIntNTy(name.ends_with("dim") || name.contains("sub_group") ? 32 : 64);
    SmallVector<Value *> arguments;
    if (dimension)
        arguments.push_back(builder.getInt32(*dimension));
    FunctionCallee callee = module.getOrInsertFunction(
        format("_Z{}{}{}", name.size(), name.str(), dimension ? "j" : "v"),
        FunctionType::get(result, SmallVector<Type *>(arguments.size(), builder.getInt32Ty()),
                          false));
    cast<Function>(callee.getCallee())->setDoesNotAccessMemory();
    return builder.CreateZExtOrTrunc(builder.CreateCall(callee, arguments), type);
}

// Each function that uses the variable gets a private copy. What it does not read is dropped later.
void answer_built_in(GlobalVariable &variable, StringRef name) {
    Type *type = variable.getValueType();
    if (!type->isIntOrIntVectorTy())
        fail(PI_ERROR_INVALID_BINARY, "the built-in variable for {} is not of integers",
             name.str());
    convertUsersOfConstantsToInstructions({&variable});
    SetVector<Function *> users;
    for (User *user : variable.users())
        if (auto *instruction = dyn_cast<Instruction>(user))
            users.insert(instruction->getFunction());
    for (Function *function : users) {
        IRBuilder<> builder(&function->front().front());
        Value *copy = builder.CreateAlloca(type);
        const auto *vector = name.ends_with("mask") ? nullptr : dyn_cast<FixedVectorType>(type);
        Value *value =
            vector ? PoisonValue::get(type) : call_built_in(builder, name, type, std::nullopt);
        for (unsigned d = 0; vector && d < vector->getNumElements(); ++d)
            value = builder.CreateInsertElement(
                value, call_built_in(builder, name, type->getScalarType(), d), d);
        builder.CreateStore(value, copy);
        variable.replaceUsesWithIf(
            builder.CreateAddrSpaceCast(copy, variable.getType()), [&](Use &use) {
                const auto *instruction = dyn_cast<Instruction>(use.getUser());
                return instruction && instruction->getFunction() == function;
            });
    }
}

// Translator 15 gives some functions the names that they have in SPIR-V.
std::string name_in_opencl_c(StringRef name) {
    if (name == "fmax_common" || name == "fmin_common")
        return name.substr(1, 3).str();
    const auto [start, end] = name.split("_bitwise"); // as in sub_group_reduce_bitwise_or
    return start.contains("_group_") ? (start + end).str() : name.str();
}

void correct_name(Function &function) {
    StringRef rest = function.getName();
    size_t length = 0;
    if (!rest.consume_front("_Z") || rest.consumeInteger(10, length))
        return;
    if (const std::string name = name_in_opencl_c(rest.take_front(length)); name.size() < length)
        function.setName(format("_Z{}{}{}", name.size(), name, rest.substr(length).str()));
}

std::string find_translator(const Options &options) {
    if (!options.translator.empty())
        return options.translator;
    if (std::string path = path_of(Resource::translator); !path.empty())
        return path;
    fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
         "SPIR-V needs the program llvm-spirv; install llvm-spirv-15 or a later one up to 19");
}

ProcessResult run_translator(const std::string &translator, const std::string &module,
                             const Options &options) {
    // Two runs leave a part of the time limit, so that a hang can still be reported.
    return run_process({translator, "-r", "--spirv-target-env=CL2.0", "/dev/stdin", "-o", "-",
                        "--preserve-ocl-kernel-arg-type-metadata-through-string"},
                       module, std::chrono::milliseconds(options.time_limit) * 2 / 5);
}

bool has_failed(const ProcessResult &result) {
    return result.timed_out || result.status.value_or(0) != 0;
}

// Source lines are not worth a failed build. Translator 15 reads none of DPC++'s, and a later DPC++
// may describe what translator 19 does not know.
std::string translated_bitcode(std::string_view bytes, const Options &options) {
    const std::string translator = find_translator(options);
    inputs.add_tool(translator);
    if (spirv::has_non_semantic_info(bytes)) {
        ProcessResult with_lines =
            run_translator(translator, spirv::prepare(bytes, spirv::DebugInfo::kept), options);
        if (!has_failed(with_lines))
            return std::move(with_lines.output);
        errs() << "note: " << translator << " cannot read the debug information, so source lines "
               << "are lost. They need llvm-spirv-19\n";
    }
    ProcessResult result = run_translator(translator, spirv::prepare(bytes), options);
    if (has_failed(result))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "{} {} the SPIR-V: {}", translator,
             result.timed_out ? "took too long over" : "cannot read",
             StringRef(result.messages).split("PLEASE submit").first.take_front(4000).trim().str());
    return std::move(result.output);
}

} // namespace

std::unique_ptr<Module> translate_spirv(LLVMContext &context, std::string_view bytes,
                                        const Options &options) {
    std::unique_ptr<Module> module =
        read_bitcode(context, translated_bitcode(bytes, options), "the translated SPIR-V");
    stripNonLineTableDebugInfo(*module);
    for (GlobalVariable &variable : module->globals()) {
        if (StringRef name = variable.getName(); name.consume_front(spirv::built_in_prefix))
            answer_built_in(variable, name.split('.').first);
        // The translator goes by the decoration Constant, which such a variable need not have.
        if (variable.getAddressSpace() == constant_space)
            variable.setConstant(true);
    }
    for (Function &function : make_early_inc_range(*module)) {
        // DPC++ puts a copy of its hooks for profilers in every module.
        if (function.getName().starts_with("__itt_") && !function.isDeclaration())
            function.setLinkage(GlobalValue::InternalLinkage);
        // DPC++'s own handler only stores a record, which a plain build never reads.
        // builtins/assert.h has ours.
        if (function.getName() == "__devicelib_assert_fail")
            function.deleteBody();
        if (function.isDeclaration())
            correct_name(function);
    }
    return module;
}

} // namespace pinion::compiler
