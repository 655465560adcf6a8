#include "core/programs/compiler.h"

#include "formats/build_inputs.h"
#include "formats/checksum.h"
#include "formats/fields.h"
#include "support/file.h"
#include "support/install_folders.h"
#include "support/log.h"
#include "support/process.h"
#include "support/resource_limits.h"
#include "support/settings.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace pinion::core {
namespace {

constexpr int usage_status = 2;        // pinion-cc's exit status for bad options
constexpr int unloadable_status = 127; // the dynamic linker's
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

bool has_any(std::string_view text, const auto &...phrases) {
    return ((text.find(phrases) != std::string_view::npos) || ...);
}

// Clauses for an error message, on the resource that the compiler may have run out of. The dynamic
// linker, LLVM and the C++ library each word such a failure differently.
std::string shortage_behind(int status, std::string_view log) {
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGXCPU)
        return limits_on({RLIMIT_CPU});
    if (signal == SIGXFSZ || has_any(log, ": File too large"))
        return limits_on({RLIMIT_FSIZE});
    if (has_any(log, ": Too many open files", ": Error 24"))
        return "; it ran out of descriptors" + limits_on({RLIMIT_NOFILE});
    if (has_any(log, "failed to map segment", "cannot map zero-fill", ": cannot allocate",
                ": Cannot allocate memory", "std::bad_alloc", "LLVM ERROR: out of memory",
                "error: out of host memory"))
        return "; it ran out of memory" + limits_on({RLIMIT_AS, RLIMIT_DATA});
    if (signal == SIGKILL)
        return "; the system may have run out of memory" + limits_on({RLIMIT_CPU});
    if (signal == SIGSEGV)
        return limits_on({RLIMIT_AS, RLIMIT_DATA, RLIMIT_STACK});
    return signal != 0 ? limits_on({RLIMIT_AS, RLIMIT_DATA}) : "";
}

[[noreturn]] void fail_after(int status, std::string_view log) {
    const std::string shortage = shortage_behind(status, log);
    if (WIFSIGNALED(status))
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the compiler died of signal {} ({}){}",
             WTERMSIG(status), strsignal(WTERMSIG(status)), shortage);
    if (WEXITSTATUS(status) == unloadable_status) {
        const bool lacks_llvm = shortage.empty() && has_any(log, "libLLVM", "libclang");
        fail(PI_ERROR_COMPILER_NOT_AVAILABLE, "the compiler does not start{}",
             lacks_llvm ? ". It needs LLVM 19; on Debian, sudo apt install libclang-cpp19 "
                          "libclang-common-19-dev libclc-19"
                        : shortage);
    }
    if (WEXITSTATUS(status) == usage_status)
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "the build options were refused");
    fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "the build failed{}", shortage);
}

// Hashes the start of a file, which has a program's build ID or a script's text. Size and time are
// not enough, because a package manager may give every version the same time.
std::string first_page_of(const std::string &path) {
    std::array<char, 4096> page{};
    quietly([&] { std::ignore = read(File::open(path).descriptor(), page.data(), page.size()); });
    return digest_of({page.data(), page.size()});
}

} // namespace

bool has_compiler() {
    return access(compiler_path().c_str(), X_OK) == 0;
}

std::string compiler_identity() {
    const std::string path = compiler_path();
    return fields({stamp_of(path), first_page_of(path),
                   setting("PINION_SPIRV_TRANSLATOR").value_or(""),
                   setting("PINION_EMBED_IR").value_or("")});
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
    // The checksum is the last thing written, so it proves success even where the status is
    // unknown.
    if (status != 0 || !verify_checksum(result.output))
        fail_after(status, report.log);
    report.inputs = verify_checksum(result.report);
    return std::move(result.output);
}

} // namespace pinion::core
