#include "compiler/frontend/source_reader.h"

#include "compiler/inputs.h"
#include "compiler/resources.h"
#include "compiler/sources.h"
#include "formats/checksum.h"
#include "formats/language.h"
#include "support/error.h"
#include "support/file.h"
#include "support/settings.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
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

// OpenCL C has no `assert`, so many programs define their own. Ours is for those that include this
// header, or that use the name without having declared it.
constexpr const char *system_folder = "/pinion-system";
constexpr const char *assert_path = "/pinion-system/assert.h";
constexpr const char *assert_header = R"(
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
void __pinion_assert_fail(__constant char *condition, __constant char *file, int line,
                          __constant const char *function);
#define assert(condition) \
    ((condition) ? (void)0 : __pinion_assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif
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

// A debugger needs a file. Gives a folder in which the source is, or nothing if none is writable.
// As an input of the build, the file is written again if it has gone.
std::string folder_for_debugger(const std::string &name, std::string_view source) {
    const std::string base = xdg_folder("XDG_CACHE_HOME", ".cache");
    std::string folder = format("{}-sources/{:.16}", base, digest_of(source));
    const std::string path = format("{}/{}", folder, name);
    if (base.empty() || llvm::sys::fs::create_directories(folder))
        return "";
    if (!llvm::sys::fs::exists(path))
        quietly([&] { replace_file(path, source); });
    inputs.add_tool(path);
    return folder;
}

// Null after an error in the source.
std::unique_ptr<llvm::Module> run_clang(llvm::LLVMContext &context, const std::string &name,
                                        std::string_view source, const Options &options,
                                        std::string *included, llvm::raw_ostream &messages) {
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
        "-internal-isystem", system_folder,
        "-O2", "-disable-llvm-passes", "-debug-info-kind=line-tables-only", "-dwarf-version=4"};
    // clang-format on
    const std::string folder = options.is_for_debugger() && name == standard_input_name
                                   ? folder_for_debugger(name, source)
                                   : "";
    if (options.is_for_debugger())
        arguments.push_back("-debug-info-kind=limited");
    if (!folder.empty())
        arguments.insert(arguments.end(), {"-fdebug-compilation-dir", folder.c_str()});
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
    // Again, now that the warning options are known.
    clang.createDiagnostics(new clang::TextDiagnosticPrinter(messages, &clang.getDiagnosticOpts()));
    clang.setVerboseOutputStream(messages);
    clang.createFileManager(recording_file_system());
    add_file(clang, name, source);
    add_file(clang, assert_path, assert_header);
    define_extensions(clang);
    for (const auto &[header, text] : options.headers)
        add_file(clang, format("{}/{}", header_folder, header), text);
    const auto users_files = std::make_shared<clang::DependencyCollector>();
    clang.addDependencyCollector(users_files);

    ParseAction action(&context);
    if (!clang.ExecuteAction(action))
        return nullptr;
    for (const std::string &file : users_files->getDependencies().drop_front())
        if (file != corrections_path && file != assert_path)
            *included = file;
    return action.takeModule();
}

} // namespace

std::unique_ptr<llvm::Module> parse_source(llvm::LLVMContext &context, const std::string &name,
                                           std::string_view source, const Options &options,
                                           std::string *included) {
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    std::unique_ptr<llvm::Module> module =
        run_clang(context, name, source, options, included, stream);
    if (!module && llvm::StringRef(messages).contains("undeclared identifier 'assert'")) {
        Options with_assert = options;
        with_assert.frontend.insert(with_assert.frontend.end(), {"-include", assert_path});
        messages.clear();
        module = run_clang(context, name, source, with_assert, included, stream);
    }
    llvm::errs() << messages;
    if (!module)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // Clang has said why
    if (options.checks || module->getFunction("__pinion_assert_fail")) {
        keep_source(*module, name, source);
        for (const auto &[header, text] : options.headers)
            keep_source(*module, format("{}/{}", header_folder, header), text);
    }
    return module;
}

} // namespace pinion::compiler
