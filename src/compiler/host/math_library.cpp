#include "compiler/host/math_library.h"

#include "formats/shared_library.h"
#include "support/immortal.h"
#include "support/text.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/StringSaver.h>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

struct MathFunction {
    const char *name;
    size_t arity;
};

constexpr MathFunction vector_functions[] = {
#define LIBM_1(name) {#name, 1},
#define LIBM_DOUBLE LIBM_1
#define LIBM_MENDED LIBM_1
#define LIBM_DOUBLE_2 LIBM_2
#define LIBM_2(name) {#name, 2},
#include "compiler/builtins/libm.def"
};

// The letters are those of the x86 vector function ABI.
struct VectorUnit {
    const char *feature;
    char letter;
    unsigned bytes;
};

constexpr VectorUnit vector_units[] = {
    {"sse4.1", 'b', 16}, {"avx2", 'd', 32}, {"avx512dq", 'e', 64}};

// Gives a function of doubles the body of the C library's for long doubles, which OpenCL C lacks.
void define_in_extended_precision(Function &function, StringRef name) {
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    Type *extended = Type::getX86_FP80Ty(function.getContext());
    const FunctionCallee callee = function.getParent()->getOrInsertFunction(
        format("__pinion_libc_{}l", name.str()), extended, extended);
    Value *result = builder.CreateCall(callee, builder.CreateFPExt(function.getArg(0), extended));
    builder.CreateRet(builder.CreateFPTrunc(result, function.getReturnType()));
    function.setLinkage(GlobalValue::InternalLinkage);
}

} // namespace

void bind_math_library(Module &module, const TargetLibraryInfoImpl &library) {
    // The back end calls some C functions by name, such as memcpy, so none of the library's names
    // is safe for a program to define.
    for (GlobalValue &global : module.global_values())
        if (LibFunc known{}; !global.isDeclaration() && library.getLibFunc(global.getName(), known))
            global.setName(global.getName() + ".cl");

    for (Function &function : module) {
        StringRef name = function.getName();
        if (name.consume_front("__pinion_extended_"))
            define_in_extended_precision(function, name);
        if (!name.consume_front("__pinion_libc_"))
            continue;
        const std::string real_name = name.str();
        if (GlobalValue *namesake = module.getNamedValue(real_name))
            namesake->setName(real_name + ".cl");
        function.setName(real_name);
    }
}

void add_vector_functions(TargetLibraryInfoImpl &library,
                          const std::vector<std::string> &features) {
    StringSaver saver(immortal<BumpPtrAllocator>()); // the library keeps only references
    std::vector<VecDesc> forms;
    const auto add = [&](const MathFunction &function, const VectorUnit &unit,
                         unsigned element_size) {
        const unsigned lanes = unit.bytes / element_size;
        const std::string name = format("{}{}", function.name, element_size == 4 ? "f" : "");
        const std::string variation = format("N{}{}", lanes, std::string(function.arity, 'v'));
        const StringRef symbol = saver.save(format("_ZGV{}{}_{}", unit.letter, variation, name));
        for (const std::string &scalar :
             {name, format("llvm.{}.f{}", function.name, 8 * element_size)})
            forms.emplace_back(saver.save(scalar), symbol, ElementCount::getFixed(lanes), false,
                               saver.save("_ZGV_LLVM_" + variation));
    };
    for (const VectorUnit &unit : vector_units)
        if (is_contained(features, unit.feature))
            for (const MathFunction &function : vector_functions)
                for (const unsigned element_size : {4U, 8U})
                    add(function, unit, element_size);
    library.addVectorizableFunctions(forms);
}

std::vector<std::string> runtime_libraries() {
    std::vector<std::string> paths;
    for (const char *name : {"libmvec.so.1", "libm.so.6", "libc.so.6", "libgcc_s.so.1"})
        paths.push_back(SharedLibrary(name).path());
    return paths;
}

} // namespace pinion::compiler::host
