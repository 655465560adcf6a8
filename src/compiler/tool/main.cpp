// pinion-cc. It exits with 1 if the program is at fault, and with 2 if the options are.
#include "compiler/inputs.h"
#include "compiler/resources.h"
#include "compiler/sources.h"
#include "compiler/tool/compilation.h"
#include "formats/fields.h"
#include "formats/pack.h"
#include "support/command_line.h"
#include "support/error.h"
#include "support/settings.h"

#include <llvm/Support/raw_ostream.h>

#include <sys/prctl.h>

#include <csignal>
#include <filesystem>

namespace pinion::compiler {
namespace {

constexpr int program_failure = 1;
constexpr int usage_failure = 2;

struct Request {
    std::vector<std::string> inputs;
    std::string output;
    std::vector<std::string> targets{"host"};
    std::vector<std::string> folders;
    std::vector<std::string> macros;
    std::string build_options;
    std::string array_name;
    bool makes_object = false;
    bool makes_pack = false;

    // Only plugins pass these options.
    bool has_headers = false;
    bool reports = false;
    unsigned time_limit = 600;
    unsigned sub_group_size = 0;
    std::string translator = setting("PINION_SPIRV_TRANSLATOR").value_or("");
};

void describe_options(CLI::App &app, Request &request) {
    const auto not_empty = [](const std::string &value) {
        return value.empty() ? "the value is empty" : "";
    };
    app.set_version_flag("--version", PINION_VERSION);
    app.add_flag_callback(
        "--resources",
        [] {
            llvm::outs() << list_resources();
            throw CLI::Success();
        },
        "List the headers, libraries and translator that it would use, and exit");
    app.add_option("INPUT", request.inputs,
                   "OpenCL C, SPIR-V or objects to link; - is standard input")
        ->required();
    app.add_option("-o", request.output, "The file to write, or - for standard output")
        ->required()
        ->check(not_empty);
    app.add_option(
           "--target", request.targets,
           "host (this processor, the default), x86-64, x86-64-v2 to -v4, sm_NN (NVIDIA) or "
           "gfxNNN (AMD). Several, with commas, make a pack, and so does 'source'")
        ->delimiter(',')
        ->check(not_empty)
        ->allow_extra_args(false);
    app.add_option("-I", request.folders, "A folder to search for headers")
        ->allow_extra_args(false);
    app.add_option("-D", request.macros, "A macro, as NAME or NAME=VALUE")->allow_extra_args(false);
    app.add_option("--options", request.build_options, "Build options, as for piProgramBuild");
    app.add_option("--sub-group-size", request.sub_group_size,
                   "On the host, for kernels that require none. The default suits the processor")
        ->check(not_empty)
        ->check(CLI::IsMember({4, 8, 16, 32, 64}));
    CLI::Option *pack =
        app.add_flag("--pack", request.makes_pack, "Make a pack, even for one target");
    CLI::Option *array =
        app.add_option("--array", request.array_name, "Write the pack as a C array of this name")
            ->check(not_empty);
    app.add_flag("-c", request.makes_object, "Make an object, to be linked later for any target")
        ->excludes(pack, array);

    const std::string hidden;
    app.add_flag("--with-headers", request.has_headers)->group(hidden);
    app.add_flag("--report", request.reports)->group(hidden);
    app.add_option("--time-limit", request.time_limit)->group(hidden);
    app.add_option("--translator", request.translator)->group(hidden);
}

Input read_input(const std::string &path, const std::string &output) {
    if (std::error_code ignored; std::filesystem::equivalent(path, output, ignored))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the output would overwrite the input, {}", path);
    const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
    if (!file)
        fail(PI_ERROR_INVALID_VALUE, "cannot read {}: {}", path, file.getError().message());
    return {path == "-"             ? standard_input_name
            : path.starts_with('-') ? "./" + path
                                    : path,
            (*file)->getBuffer().str()};
}

// The source is the first field of such an input, and each header's name and text follow.
void take_headers(Input &input, Options &options) {
    const std::string all = std::move(input.bytes);
    std::string_view rest = all;
    input.bytes = take_field(rest);
    while (!rest.empty()) {
        const std::string name(take_field(rest));
        options.headers.emplace(name, take_field(rest));
    }
}

// The file appears whole or not at all.
void write_output(const std::string &path, const std::string &bytes) {
    if (llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
            stream << bytes;
            return llvm::Error::success();
        }))
        fail(PI_ERROR_INVALID_VALUE, "cannot write {}", llvm::toString(std::move(error)));
}

std::string compile(const Request &request) {
    Options options{.sub_group_size = request.sub_group_size,
                    .time_limit = std::chrono::seconds(request.time_limit),
                    .translator = request.translator};
    for (const std::string &folder : request.folders)
        options.frontend.insert(options.frontend.end(), {"-I", folder});
    for (const std::string &macro : request.macros)
        options.frontend.insert(options.frontend.end(), {"-D", macro});
    options.parse(request.build_options);
    std::vector<Input> files;
    for (const std::string &path : request.inputs)
        files.push_back(read_input(path, request.output));
    if (request.has_headers)
        take_headers(files.front(), options);

    if (request.makes_object)
        return make_object(files, options);
    if (!request.array_name.empty())
        return as_c_array(request.array_name, make_pack(files, request.targets, options));
    if (request.makes_pack || request.targets.size() != 1 ||
        request.targets.front() == Pack::source_target)
        return make_pack(files, request.targets, options);
    return make_binary(files, request.targets.front(), options);
}

int run(int argc, char **argv) {
    Request request;
    CLI::App app("Compiles OpenCL C or SPIR-V for Pinion's plugins.", "pinion-cc");
    describe_options(app, request);
    try {
        parse_command_line(app, {argv + 1, argv + argc});
    } catch (const CLI::ParseError &error) {
        return app.exit(error) == 0 ? 0 : usage_failure;
    }
    if (request.reports) // ends with the plugin's process, even under a wrapper script
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    write_output(request.output, compile(request));
    if (request.reports)
        report_inputs();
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
