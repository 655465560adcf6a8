#include "compiler/builtins.h"

#include "compiler/inputs.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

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
void use_global_overloads(Module &module, const Module &library) {
    for (Function &function : make_early_inc_range(module)) {
        std::string name = function.getName().str();
        for (size_t at = 0; (at = name.find("PU3AS", at)) != std::string::npos;) {
            at += std::strlen("PU3AS");
            if (name[at] == '2' || name[at] == '4')
                name[at] = '1';
        }
        if (is_missing_builtin(function) && name != function.getName() &&
            library.getFunction(name)) {
            function.replaceAllUsesWith(
                module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
            function.eraseFromParent();
        }
    }
}

} // namespace

void link_builtins(Module &module, ArrayRef<uint8_t> own_library) {
    const MemoryBufferRef own(toStringRef(own_library), "the built-in functions");
    std::unique_ptr<Module> library = open_library(own, module);
    use_global_overloads(module, *library);
    link_needed(module, std::move(library));
    if (none_of(module, is_missing_builtin))
        return;

    // This build of libclc is its generic code, with nothing of NVPTX in it but the name.
    const auto file = read_library(PINION_LIBCLC, "the program needs libclc (libclc-19)");
    std::unique_ptr<Module> libclc = open_library(*file, module);
    use_global_overloads(module, *libclc);
    link_needed(module, std::move(libclc));
    link_needed(module, open_library(own, module)); // for the work-item functions that libclc calls
}

void link_library(Module &module, const char *path, const char *need) {
    link_needed(module, open_library(*read_library(path, need), module));
}

} // namespace pinion::compiler
