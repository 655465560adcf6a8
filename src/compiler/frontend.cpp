#include "compiler/frontend.h"

#include "support/error.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace pinion::compiler {
namespace {

std::string extension_list() {
    std::string list = "-cl-ext=-all";
    for (const std::string_view name :
         split(PINION_OPENCL_EXTENSIONS
               " __opencl_c_3d_image_writes __opencl_c_fp64 __opencl_c_images"
               " __opencl_c_read_write_images __opencl_c_generic_address_space"
               " __opencl_c_program_scope_global_variables",
               ' '))
        list += format(",+{}", name);
    return list;
}

} // namespace

std::unique_ptr<llvm::Module> parse_source(llvm::LLVMContext &context, const std::string &name,
                                           std::unique_ptr<llvm::MemoryBuffer> source,
                                           const Options &options) {
    const std::string extensions = extension_list();
    // clang-format off
    std::vector<const char *> arguments{
        "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=CL1.2", extensions.c_str(),
        "-finclude-default-header", "-fdeclare-opencl-builtins", "-internal-isystem", PINION_CLANG_HEADERS,
        "-D__OPENCL_VERSION__=300", "-cl-kernel-arg-info", "-fgnu89-inline", "-ferror-limit", "20",
        "-O2", "-disable-llvm-passes", "-debug-info-kind=line-tables-only", "-dwarf-version=4"};
    // clang-format on
    for (const std::string &option : options.frontend)
        arguments.push_back(option.c_str());
    arguments.push_back(name.c_str());

    clang::CompilerInstance clang;
    clang.createDiagnostics();
    if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments,
                                                   clang.getDiagnostics()))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "Clang refused the build options");
    clang.createDiagnostics(); // again, now that the warning options are known
    clang.getPreprocessorOpts().addRemappedFile(name, source.release());

    clang::EmitLLVMOnlyAction action(&context);
    if (!clang.ExecuteAction(action))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // Clang has said why
    return action.takeModule();
}

} // namespace pinion::compiler
