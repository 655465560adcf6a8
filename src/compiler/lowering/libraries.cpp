#include "compiler/lowering/libraries.h"

#include "compiler/inputs.h"
#include "compiler/lowering/conversions.h"
#include "compiler/lowering/overloads.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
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

std::unique_ptr<MemoryBuffer> read_library(Resource library, const char *need) {
    const std::string path = path_of(library);
    inputs.add_tool(path);
    auto file = MemoryBuffer::getFile(path, false, false);
    if (!file)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE, "{}, but {} cannot be read: {}", need, path,
             file.getError().message());
    return std::move(*file);
}

constexpr StringRef wrapped_prefix = "__pinion_libclc_";

bool is_wrapped(const Function &function) {
    return function.getName().contains(wrapped_prefix);
}

// A function of our own may call the one that it replaces, whose name is then given a prefix.
std::unique_ptr<Module> open_libclc(MemoryBufferRef bitcode, const Module &client) {
    std::unique_ptr<Module> library = open_library(bitcode, client);
    for (const Function &wanted : make_filter_range(client, is_wrapped)) {
        const auto [head, rest] = wanted.getName().split(wrapped_prefix);
        size_t length = 0;
        head.drop_front(std::strlen("_Z")).getAsInteger(10, length);
        if (Function *original =
                library->getFunction(format("_Z{}{}", length - wrapped_prefix.size(), rest.str())))
            original->setName(wanted.getName());
    }
    return library;
}

// libclc declares the bits of 2/pi as 158 bytes, but reads them as ten aligned vectors of 16.
void pad_table_of_pi(Module &module) {
    GlobalVariable *table = module.getNamedGlobal("PIBITS_TBL");
    if (!table || !table->hasLinkOnceLinkage())
        return;
    constexpr Align alignment = Align::Constant<16>();
    std::string bytes = cast<ConstantDataArray>(table->getInitializer())->getAsString().str();
    bytes.resize(alignTo(bytes.size(), alignment));
    Constant *value = ConstantDataArray::getString(module.getContext(), bytes, false);
    auto *padded =
        new GlobalVariable(module, value->getType(), true, GlobalValue::InternalLinkage, value, "",
                           table, GlobalValue::NotThreadLocal, table->getAddressSpace());
    padded->setAlignment(alignment);
    padded->takeName(table);
    table->replaceAllUsesWith(padded);
    table->eraseFromParent();
}

void link_with_overloads(Module &module, std::unique_ptr<Module> library) {
    forward_to_overloads(module, *library);
    link_needed(module, std::move(library));
}

} // namespace

void link_builtins(Module &module, ArrayRef<uint8_t> own_library) {
    const MemoryBufferRef own(toStringRef(own_library), "the built-in functions");
    link_with_overloads(module, open_library(own, module));
    define_conversions(module);
    if (none_of(module, is_missing_builtin) && none_of(module, is_wrapped))
        return;

    // This build of libclc is its generic code, with nothing of NVPTX in it but the name.
    const auto file = read_library(Resource::libclc, "the program needs libclc (libclc-19)");
    link_with_overloads(module, open_libclc(*file, module));
    pad_table_of_pi(module);
    link_needed(module, open_library(own, module)); // for the work-item functions that libclc calls
}

void link_library(Module &module, Resource library, const char *need) {
    link_needed(module, open_library(*read_library(library, need), module));
}

} // namespace pinion::compiler
