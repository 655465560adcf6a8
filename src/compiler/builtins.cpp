#include "compiler/builtins.h"

#include "compiler/inputs.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// Reads only the functions that get linked.
std::unique_ptr<Module> open_library(MemoryBufferRef bitcode, const Module &client) {
    Expected<std::unique_ptr<Module>> library = getLazyBitcodeModule(bitcode, client.getContext());
    if (!library)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE, "cannot read {}: {}",
             bitcode.getBufferIdentifier().str(), toString(library.takeError()));
    (*library)->setTargetTriple(client.getTargetTriple());
    (*library)->setDataLayout(client.getDataLayout());
    return std::move(*library);
}

void link_needed(Module &module, std::unique_ptr<Module> library) {
    if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the program clashes with a built-in function");
}

std::unique_ptr<MemoryBuffer> read_library(const char *path, const char *need) {
    inputs.add_tool(path);
    auto file = MemoryBuffer::getFile(path, false, false);
    if (!file)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE, "{}, but {} cannot be read: {}", need, path,
             file.getError().message());
    return std::move(*file);
}

bool is_missing_builtin(const Function &function) {
    return function.isDeclaration() && function.getName().starts_with("_Z") &&
           !function.getName().contains("__pinion_");
}

// The libraries have no generic address space, and libclc numbers the constant one otherwise.
// Address spaces are about to be flattened, so the function for global pointers serves for those.
const Function *find_overload(const Module &library, std::string name) {
    for (size_t at = 0; (at = name.find("PU3AS", at)) != std::string::npos;) {
        at += std::strlen("PU3AS");
        if (name[at] == '2' || name[at] == '4')
            name[at] = '1';
    }
    const Function *found = library.getFunction(name);
    return found && !found->isDeclaration() ? found : nullptr;
}

// Then the function for floats can stand in. The pattern is a mangled pointer to halves, or to a
// type that was named before.
bool takes_halves_by_value(StringRef name) {
    return name.contains("Dh") && !Regex("P(U3AS.)?K?(Dv[0-9]+_)?(Dh|S[0-9]?_)").match(name);
}

std::string with_floats_for_halves(StringRef name) {
    SmallVector<StringRef> parts;
    name.split(parts, "Dh");
    return llvm::join(parts, "f");
}

// Defines a function as a call of another, whose types may be wider or in other address spaces.
void forward(Function &function, const Function &overload) {
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    const auto convert = [&](Value *value, Type *type) {
        return value->getType() == type
                   ? value
                   : builder.CreateCast(CastInst::getCastOpcode(value, true, type, true), value,
                                        type);
    };
    SmallVector<Value *> arguments;
    for (auto [given, wanted] : zip(function.args(), overload.args()))
        arguments.push_back(convert(&given, wanted.getType()));
    Value *result = builder.CreateCall(
        function.getParent()->getOrInsertFunction(overload.getName(), overload.getFunctionType()),
        arguments);
    builder.CreateRet(result->getType()->isVoidTy() ? nullptr
                                                    : convert(result, function.getReturnType()));
}

void link_with_overloads(Module &module, std::unique_ptr<Module> library) {
    for (Function &function : make_early_inc_range(module)) {
        if (!is_missing_builtin(function))
            continue;
        const StringRef name = function.getName();
        if (const Function *overload = find_overload(*library, name.str())) {
            if (overload->getName() == name)
                continue;
            function.replaceAllUsesWith(
                module.getOrInsertFunction(overload->getName(), function.getFunctionType())
                    .getCallee());
            function.eraseFromParent();
        } else if (takes_halves_by_value(name)) {
            if (const Function *wider = find_overload(*library, with_floats_for_halves(name)))
                forward(function, *wider);
        }
    }
    link_needed(module, std::move(library));
}

} // namespace

void link_builtins(Module &module, ArrayRef<uint8_t> own_library) {
    const MemoryBufferRef own(toStringRef(own_library), "the built-in functions");
    link_with_overloads(module, open_library(own, module));
    if (none_of(module, is_missing_builtin))
        return;

    // This build of libclc is its generic code, with nothing of NVPTX in it but the name.
    const auto file = read_library(PINION_LIBCLC, "the program needs libclc (libclc-19)");
    link_with_overloads(module, open_library(*file, module));
    link_needed(module, open_library(own, module)); // for the work-item functions that libclc calls
}

void link_library(Module &module, const char *path, const char *need) {
    link_needed(module, open_library(*read_library(path, need), module));
}

} // namespace pinion::compiler
