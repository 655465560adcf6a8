#include "plugin/compiler.h"

#include "support/error.h"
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

} // namespace

bool has_compiler() {
    return access(compiler_path().c_str(), X_OK) == 0;
}

std::string compile(std::string_view source, const std::string &target, const std::string &options,
                    std::string &log) {
    if (!has_compiler())
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE,
             "there is no compiler at {}; set PINION_CC, or use a prebuilt binary",
             compiler_path());
    if (options.size() > max_options_size)
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the options take {} bytes, over the limit of {}",
             options.size(), max_options_size);
    const std::chrono::seconds limit(number_setting("PINION_CC_TIMEOUT", 1, 86400).value_or(600));
    const std::vector<std::string> command{compiler_path(), "--target", target, "--options",
                                           options,         "-",        "-o",   "-"};
    pinion::log("build", "{}", join(command, " "));

    ProcessResult result = run_process(command, source, limit);
    log = std::move(result.messages);
    const int status = result.status.value_or(0);
    if (result.timed_out)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE,
             "the compiler was stopped after {} s (PINION_CC_TIMEOUT)", limit.count());
    if (WIFSIGNALED(status))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the compiler died of signal {} ({})",
             WTERMSIG(status), strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == usage_status)
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the build options were refused");
    // The seal is the last thing written, so it proves success even where the status is unknown.
    if (WEXITSTATUS(status) != 0 || !unseal(result.output))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the build failed");
    return std::move(result.output);
}

} // namespace pinion::plugin
