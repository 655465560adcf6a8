#include "plugin/compiler.h"

#include "support/build_inputs.h"
#include "support/fields.h"
#include "support/log.h"
#include "support/process.h"
#include "support/seal.h"
#include "support/settings.h"
#include "support/shared_library.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

namespace pinion::plugin {
namespace {

constexpr int usage_status = 2; // pinion-cc's exit status for bad options
constexpr size_t max_options_size = 64 << 10;

std::string compiler_path() {
    return setting("PINION_CC").value_or(own_folder() / "pinion-cc");
}

std::string input_for(const Code &code) {
    if (code.headers.empty())
        return code.bytes;
    std::string input = fields({code.bytes});
    for (const auto &[name, text] : code.headers)
        input += fields({name, text});
    return input;
}

} // namespace

bool has_compiler() {
    return access(compiler_path().c_str(), X_OK) == 0;
}

std::string compiler_identity() {
    return fields({stamp_of(compiler_path()), setting("PINION_SPIRV_TRANSLATOR").value_or("")});
}

std::string run_compiler(const Code &code, const std::string &target, const std::string &options,
                         BuildReport &report) {
    if (!has_compiler())
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
             "there is no compiler at {}; set PINION_CC, or use a prebuilt binary",
             compiler_path());
    if (options.size() > max_options_size)
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the options take {} bytes, over the limit of {}",
             options.size(), max_options_size);
    const std::chrono::seconds limit(number_setting("PINION_CC_TIMEOUT", 1, 86400).value_or(600));
    std::vector<std::string> command{compiler_path(), "-c"};
    if (!target.empty())
        command = {compiler_path(), "--target", target};
    command.insert(command.end(),
                   {"--options", options, "--time-limit", std::to_string(limit.count())});
    if (const std::optional<std::string> translator = setting("PINION_SPIRV_TRANSLATOR"))
        command.insert(command.end(), {"--translator", *translator});
    if (!code.headers.empty())
        command.emplace_back("--with-headers");
    command.insert(command.end(), {"--report", "-", "-o", "-"});
    log("build", "{}", join(command, " "));
    ProcessResult result = run_process(command, input_for(code), limit);
    report.log = std::move(result.messages);
    const int status = result.status.value_or(0);
    if (result.timed_out)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE,
             "the compiler was stopped after {} s (PINION_CC_TIMEOUT)", limit.count());
    if (WIFSIGNALED(status))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the compiler died of signal {} ({})",
             WTERMSIG(status), strsignal(WTERMSIG(status)));
    if (constexpr int lacks_library = 127; WEXITSTATUS(status) == lacks_library)
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
             "the compiler does not start. It needs LLVM 19; on Debian, sudo apt install "
             "libclang-cpp19 libclang-common-19-dev libclc-19. {}",
             trimmed(report.log));
    if (WEXITSTATUS(status) == usage_status)
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the build options were refused");
    // The seal is the last thing written, so it proves success even where the status is unknown.
    if (WEXITSTATUS(status) != 0 || !unseal(result.output))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the build failed");
    report.inputs = unseal(result.report);
    return std::move(result.output);
}

} // namespace pinion::plugin
