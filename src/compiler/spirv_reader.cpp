#include "compiler/spirv_reader.h"

#include "compiler/inputs.h"
#include "compiler/objects.h"
#include "support/error.h"
#include "support/process.h"
#include "support/spirv.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Program.h>

#include <map>
#include <set>

namespace pinion::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral variable_prefix = "__pinion_built_in.";

// The function of OpenCL C that gives each built-in variable, by its number in SPIR-V.
const std::map<uint32_t, std::string> built_in_functions{
    {24, "get_num_groups"},
    {25, "get_local_size"},
    {26, "get_group_id"},
    {27, "get_local_id"},
    {28, "get_global_id"},
    {29, "get_local_linear_id"},
    {30, "get_work_dim"},
    {31, "get_global_size"},
    {32, "get_enqueued_local_size"},
    {33, "get_global_offset"},
    {34, "get_global_linear_id"},
    {36, "get_sub_group_size"},
    {37, "get_max_sub_group_size"},
    {38, "get_num_sub_groups"},
    {39, "get_enqueued_num_sub_groups"},
    {40, "get_sub_group_id"},
    {41, "get_sub_group_local_id"},
};

// The translator takes much on trust, and a module that is cut between two instructions can pass.
void check_whole(const spirv::Module &module) {
    constexpr uint32_t physical_64 = 2;
    std::set<uint32_t> unmet_kernels;
    bool has_memory_model = false;
    bool is_in_function = false;
    for (const spirv::Instruction &instruction : module.instructions()) {
        if (instruction.opcode == spirv::op_memory_model) {
            has_memory_model = true;
            if (instruction[0] != physical_64)
                fail(PI_ERROR_INVALID_BINARY, "the SPIR-V is not for OpenCL with 64-bit addresses");
        } else if (instruction.opcode == spirv::op_entry_point) {
            unmet_kernels.insert(instruction[1]);
        } else if (instruction.opcode == spirv::op_function) {
            unmet_kernels.erase(instruction[1]);
            is_in_function = true;
        } else if (instruction.opcode == spirv::op_function_end) {
            is_in_function = false;
        }
    }
    if (!has_memory_model || is_in_function || !unmet_kernels.empty())
        fail(PI_ERROR_INVALID_BINARY, "the SPIR-V is cut short");
}

// Translator 15 aborts on most uses that DPC++ makes of a built-in variable. So each becomes a
// plain imported one, whose name says what it was.
std::string disguise_built_ins(const spirv::Module &module) {
    constexpr uint32_t imported = 1;
    std::set<uint32_t> variables;
    for (const spirv::Instruction &instruction : module.instructions())
        if (instruction.is_decoration(spirv::built_in))
            variables.insert(instruction[0]);

    std::string bytes = module.bytes().substr(0, spirv::Module::header_size);
    for (const spirv::Instruction &instruction : module.instructions()) {
        if (instruction.is_decoration(spirv::built_in)) {
            const auto known = built_in_functions.find(instruction[2]);
            const std::string name =
                format("{}{}.{}", variable_prefix.data(),
                       known == built_in_functions.end() ? format("built_in_{}", instruction[2])
                                                         : known->second,
                       instruction[0]);
            std::vector<uint32_t> operands{instruction[0], spirv::linkage_attributes};
            operands.resize(2 + name.size() / 4 + 1);
            name.copy(reinterpret_cast<char *>(&operands[2]), name.size());
            operands.push_back(imported);
            spirv::Instruction{spirv::op_decorate, operands}.append_to(bytes);
        } else if (const bool is_naming = instruction.opcode == spirv::op_name ||
                                          instruction.is_decoration(spirv::linkage_attributes);
                   !is_naming || !variables.contains(instruction[0])) {
            instruction.append_to(bytes);
        }
    }
    return bytes;
}

// A call of a work-item function, which takes a dimension if the variable is a vector.
Value *call_built_in(IRBuilder<> &builder, StringRef name, Type *type,
                     std::optional<unsigned> dimension) {
    Module &module = *builder.GetInsertBlock()->getModule();
    Type *result = builder.getIntNTy(name.ends_with("dim") || name.contains("sub_group") ? 32 : 64);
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
        const auto *vector = dyn_cast<FixedVectorType>(type);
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

// Our LLVM reads the bitcode of its own version and of older ones.
std::string find_translator(const Options &options) {
    if (!options.translator.empty())
        return options.translator;
    for (const StringRef suffix : {"-19", "-18", "-17", "-16", "-15", "", "-14"})
        if (const ErrorOr<std::string> path = sys::findProgramByName(("llvm-spirv" + suffix).str()))
            return *path;
    fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
         "SPIR-V needs the program llvm-spirv; install llvm-spirv-15 or a later one up to 19");
}

} // namespace

std::unique_ptr<Module> translate_spirv(LLVMContext &context, std::string_view bytes,
                                        const Options &options) {
    const spirv::Module spirv(bytes);
    check_whole(spirv);
    const std::string translator = find_translator(options);
    inputs.add_tool(translator);
    // It must be stopped before whoever started us gives up, or it would be left running.
    const ProcessResult result =
        run_process({translator, "-r", "/dev/stdin", "-o", "-"}, disguise_built_ins(spirv),
                    std::chrono::milliseconds(options.time_limit) / 2);
    if (result.timed_out || result.status.value_or(0) != 0)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "{} {} the SPIR-V: {}", translator,
             result.timed_out ? "took too long over" : "cannot read",
             StringRef(result.messages).split("PLEASE submit").first.take_front(4000).trim().str());
    std::unique_ptr<Module> module = read_bitcode(context, result.output, "the translated SPIR-V");
    for (GlobalVariable &variable : module->globals())
        if (StringRef name = variable.getName(); name.consume_front(variable_prefix))
            answer_built_in(variable, name.split('.').first);
    // DPC++ puts a copy of its hooks for profilers in every module.
    for (Function &function : *module)
        if (function.getName().starts_with("__itt_") && !function.isDeclaration())
            function.setLinkage(GlobalValue::InternalLinkage);
    return module;
}

} // namespace pinion::compiler
