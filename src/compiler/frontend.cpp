#include "compiler/frontend.h"

#include "compiler/inputs.h"
#include "support/error.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <unistd.h>

namespace pinion::compiler {
namespace {

constexpr const char *header_folder = "/pinion-headers";

// Such a file is in no folder, and so is none of the build's inputs.
void add_file(clang::CompilerInstance &clang, const std::string &path, std::string_view text) {
    inputs.check_repeatable(text);
    clang.getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
}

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
                                           std::string_view source, const Options &options,
                                           std::string *included) {
    const std::string extensions = extension_list();
    if (access(PINION_CLANG_HEADERS "/opencl-c-base.h", R_OK) != 0)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
             "OpenCL C needs Clang's headers in " PINION_CLANG_HEADERS " (libclang-common-19-dev)");
    // clang-format off
    std::vector<const char *> arguments{
        "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=CL1.2", extensions.c_str(),
        "-finclude-default-header", "-fdeclare-opencl-builtins", "-internal-isystem", PINION_CLANG_HEADERS,
        "-D__OPENCL_VERSION__=300", "-cl-kernel-arg-info", "-fgnu89-inline", "-ferror-limit", "20",
        "-O2", "-disable-llvm-passes", "-debug-info-kind=line-tables-only", "-dwarf-version=4"};
    // clang-format on
    if (!options.headers.empty())
        arguments.insert(arguments.end(), {"-I", header_folder});
    for (const std::string &option : options.frontend) {
        inputs.check_repeatable(option);
        arguments.push_back(option.c_str());
    }
    arguments.push_back(name.c_str());

    clang::CompilerInstance clang;
    clang.createDiagnostics();
    if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments,
                                                   clang.getDiagnostics()))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "Clang refused the build options");
    clang.createDiagnostics(); // again, now that the warning options are known
    clang.createFileManager(recording_file_system());
    add_file(clang, name, source);
    for (const auto &[header, text] : options.headers)
        add_file(clang, format("{}/{}", header_folder, header), text);
    const auto users_files = std::make_shared<clang::DependencyCollector>();
    clang.addDependencyCollector(users_files);

    clang::EmitLLVMOnlyAction action(&context);
    if (!clang.ExecuteAction(action))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // Clang has said why
    if (const auto files = users_files->getDependencies(); files.size() > 1)
        *included = files.back();
    return action.takeModule();
}

} // namespace pinion::compiler
