#include "compiler/frontend/source_reader.h"

#include "compiler/inputs.h"
#include "compiler/resources.h"
#include "formats/language.h"
#include "support/error.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <unistd.h>

namespace pinion::compiler {
namespace {

constexpr const char *header_folder = "/pinion-headers";

// For SPIR, Clang's own header defines some feature macros whatever the options say.
constexpr const char *corrections_path = "/pinion-features.h";
constexpr const char *corrections = R"(
#undef cl_khr_extended_bit_ops
#undef cl_khr_integer_dot_product
#undef cl_khr_kernel_clock
#undef cl_khr_subgroup_rotate
#undef __opencl_c_device_enqueue
#undef __opencl_c_ext_image_raw10_raw12
#undef __opencl_c_integer_dot_product_input_4x8bit
#undef __opencl_c_integer_dot_product_input_4x8bit_packed
#undef __opencl_c_kernel_clock_scope_device
#undef __opencl_c_kernel_clock_scope_sub_group
#undef __opencl_c_kernel_clock_scope_work_group
#undef __opencl_c_pipes
)";

// Adds a file that exists only in memory, and so is none of the build's inputs.
void add_file(clang::CompilerInstance &clang, const std::string &path, std::string_view text) {
    clang.getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
}

// Code that reads the clock compiles to something else each time.
class ClockWatcher final : public clang::PPCallbacks {
    void MacroExpands(const clang::Token &name, const clang::MacroDefinition & /*definition*/,
                      clang::SourceRange /*range*/,
                      const clang::MacroArgs * /*arguments*/) override {
        inputs.is_repeatable &= !llvm::is_contained<llvm::StringRef>(
            {"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName());
    }
};

class ParseAction final : public clang::EmitLLVMOnlyAction {
public:
    using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

private:
    bool BeginSourceFileAction(clang::CompilerInstance &clang) override {
        clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>());
        return EmitLLVMOnlyAction::BeginSourceFileAction(clang);
    }
};

std::string extension_list() {
    std::string list = "-cl-ext=-all";
    for (const std::string_view name :
         split(PINION_OPENCL_EXTENSIONS " " PINION_OPENCL_FEATURES, ' '))
        list += format(",+{}", name);
    return list;
}

// Clang offers the sub-group functions only from OpenCL C 2.0, and knows no pragma or macro for
// some extensions. A program that finds one in the device's list expects both, in any version.
void define_extensions(clang::CompilerInstance &clang) {
    std::string text = corrections;
    for (const std::string_view name : split(PINION_OPENCL_EXTENSIONS, ' ')) {
        if (name.find("subgroup") != std::string_view::npos)
            clang.getPreprocessorOpts().addMacroDef(name);
        text += format("#pragma OPENCL EXTENSION {} : begin\n", name);
    }
    add_file(clang, corrections_path, text);
    clang.getPreprocessorOpts().Includes.emplace_back(corrections_path);
}

} // namespace

std::unique_ptr<llvm::Module> parse_source(llvm::LLVMContext &context, const std::string &name,
                                           std::string_view source, const Options &options,
                                           std::string *included) {
    const std::string extensions = extension_list();
    const std::string clang_headers = path_of(Resource::clang_headers);
    if (access((clang_headers + "/opencl-c-base.h").c_str(), R_OK) != 0)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
             "OpenCL C needs Clang's headers in {} (libclang-common-19-dev)", clang_headers);
    // clang-format off
    std::vector<const char *> arguments{
        "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=CL1.2", extensions.c_str(),
        "-finclude-default-header", "-fdeclare-opencl-builtins", "-internal-isystem", clang_headers.c_str(),
        "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1", "-cl-kernel-arg-info", "-fgnu89-inline", "-ferror-limit", "20",
        "-O2", "-disable-llvm-passes", "-debug-info-kind=line-tables-only", "-dwarf-version=4"};
    // clang-format on
    if (!options.headers.empty())
        arguments.insert(arguments.end(), {"-I", header_folder});
    for (const std::string &option : options.frontend)
        arguments.push_back(option.c_str());
    arguments.push_back(name.c_str());

    clang::CompilerInstance clang;
    clang.createDiagnostics();
    if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments,
                                                   clang.getDiagnostics()))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "Clang refused the build options");
    clang.createDiagnostics(); // again, now that the warning options are known
    clang.createFileManager(recording_file_system());
    add_file(clang, name, source);
    define_extensions(clang);
    for (const auto &[header, text] : options.headers)
        add_file(clang, format("{}/{}", header_folder, header), text);
    const auto users_files = std::make_shared<clang::DependencyCollector>();
    clang.addDependencyCollector(users_files);

    ParseAction action(&context);
    if (!clang.ExecuteAction(action))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // Clang has said why
    for (const std::string &file : users_files->getDependencies().drop_front())
        if (file != corrections_path)
            *included = file;
    return action.takeModule();
}

} // namespace pinion::compiler
