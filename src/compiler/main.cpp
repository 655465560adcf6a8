// pinion-cc. It exits with 1 if the program is at fault, and with 2 if the options are.
#include "compiler/frontend.h"
#include "compiler/lowering.h"
#include "support/error.h"

#include <CLI/CLI.hpp>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace pinion::compiler {
namespace {

constexpr int program_failure = 1;
constexpr int usage_failure = 2;

struct Request {
    std::string input;
    std::string output;
    std::string target = "host";
    Options options;
};

std::unique_ptr<Target> make_target(const std::string &name) {
    for (const auto make : {make_host_target, make_nvidia_target, make_amd_target})
        if (auto target = make(name))
            return target;
    fail(PI_ERROR_INVALID_BUILD_OPTIONS, "unknown target '{}'; see --help", name);
}

// LLVM's own handler exits on an error, and warns of each loop that it could not vectorise.
void report_errors(const llvm::DiagnosticInfo *diagnostic, void * /*unused*/) {
    if (diagnostic->getSeverity() != llvm::DS_Error)
        return;
    llvm::DiagnosticPrinterRawOStream printer(llvm::errs() << "error: ");
    diagnostic->print(printer);
    llvm::errs() << '\n';
}

std::string compile(const Request &request) {
    const std::unique_ptr<Target> target = make_target(request.target);
    auto source = llvm::MemoryBuffer::getFileOrSTDIN(request.input);
    if (!source)
        fail(PI_ERROR_INVALID_VALUE, "cannot read {}: {}", request.input,
             source.getError().message());
    const std::string name = request.input == "-"             ? "source.cl"
                             : request.input.starts_with('-') ? "./" + request.input
                                                              : request.input;

    llvm::LLVMContext context;
    context.setDiagnosticHandlerCallBack(report_errors);
    const std::unique_ptr<llvm::Module> module =
        parse_source(context, name, std::move(*source), request.options);
    const std::vector<Signature> kernels = read_signatures(*module);
    lower(*module, kernels, *target);
    return target->emit(*module, kernels, request.options);
}

// The file appears whole or not at all.
void write_output(const std::string &path, const std::string &bytes) {
    if (llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
            stream << bytes;
            return llvm::Error::success();
        }))
        fail(PI_ERROR_INVALID_VALUE, "cannot write {}", llvm::toString(std::move(error)));
}

int run(int argc, char **argv) {
    Request request;
    std::vector<std::string> folders;
    std::vector<std::string> macros;
    std::string build_options;
    CLI::App app("Compiles OpenCL C to a binary that piProgramCreateWithBinary takes.",
                 "pinion-cc");
    app.set_version_flag("--version", PINION_VERSION);
    app.add_option("INPUT", request.input, "The source file, or - for standard input")->required();
    app.add_option("-o", request.output, "The file to write, or - for standard output")->required();
    app.add_option(
           "--target", request.target,
           "host (this processor), x86-64, x86-64-v2 to -v4, sm_NN (NVIDIA) or gfxNNN (AMD)")
        ->capture_default_str();
    app.add_option("-I", folders, "A folder to search for headers")->allow_extra_args(false);
    app.add_option("-D", macros, "A macro, as NAME or NAME=VALUE")->allow_extra_args(false);
    app.add_option("--options", build_options, "Build options, as for piProgramBuild");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError &error) {
        return app.exit(error) == 0 ? 0 : usage_failure;
    }

    for (const std::string &folder : folders)
        request.options.frontend.insert(request.options.frontend.end(), {"-I", folder});
    for (const std::string &macro : macros)
        request.options.frontend.insert(request.options.frontend.end(), {"-D", macro});
    request.options.parse(build_options);
    if (std::error_code ignored;
        std::filesystem::equivalent(request.input, request.output, ignored))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the output would overwrite the input, {}",
             request.input);
    write_output(request.output, compile(request));
    return 0;
}

} // namespace
} // namespace pinion::compiler

int main(int argc, char **argv) {
    using namespace pinion;
    try {
        return compiler::run(argc, argv);
    } catch (...) {
        const Failure failure = failure_of(std::current_exception());
        if (*failure.message) // an empty one follows messages that are already out
            llvm::errs() << "pinion-cc: error: " << failure.message << '\n';
        return failure.code == PI_ERROR_INVALID_BUILD_OPTIONS ? compiler::usage_failure
                                                              : compiler::program_failure;
    }
}
