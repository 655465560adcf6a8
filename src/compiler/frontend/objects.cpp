#include "compiler/frontend/objects.h"

#include "formats/object_code.h"
#include "support/error.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

namespace pinion::compiler {

using namespace llvm;

std::unique_ptr<Module> read_bitcode(LLVMContext &context, std::string_view bytes,
                                     const char *what) {
    Expected<std::unique_ptr<Module>> module = parseBitcodeFile({bytes, what}, context);
    if (!module)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "cannot read {}: {}", what,
             toString(module.takeError()));
    if (verifyModule(**module, &errs()))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "{} is not valid", what);
    return std::move(*module);
}

std::string write_object(const Module &module) {
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);
    return ObjectCode{ObjectCode::bitcode, bitcode}.serialized();
}

void share_options(Module &module, Options &options) {
    const auto is_in_either = [&](StringRef flag, bool is_asked) {
        if (is_asked)
            module.setModuleFlag(Module::Max, flag, 1);
        return module.getModuleFlag(flag) != nullptr;
    };
    options.optimize = !is_in_either("pinion.unoptimized", !options.optimize);
    options.keep_line_tables = is_in_either("pinion.line-tables", options.keep_line_tables);
    options.rounds_correctly = is_in_either("pinion.rounds-correctly", options.rounds_correctly);
}

void link_into(std::unique_ptr<Module> &module, std::unique_ptr<Module> other) {
    if (!module)
        module = std::move(other);
    else if (Linker::linkModules(*module, std::move(other)))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // LLVM has said why
}

} // namespace pinion::compiler
