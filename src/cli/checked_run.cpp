#include "cli/checked_run.h"

#include "support/error.h"
#include "support/file.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>
#include <iostream>

namespace pinion::cli {
namespace {

// Copies until every writer has closed the pipe. False if nothing came.
bool relay(const File &reports) {
    std::array<char, 4096> block{};
    bool has_any = false;
    for (ssize_t size = 0; (size = read(reports.descriptor(), block.data(), block.size())) > 0;) {
        std::cerr.write(block.data(), size);
        has_any = true;
    }
    return has_any;
}

} // namespace

// The pipe goes by its path, so that it serves the program's own children too.
int run_checked(const std::function<int()> &execute) {
    std::array ends{-1, -1};
    std::ignore = pipe2(ends.data(), O_CLOEXEC);
    const File reports(ends[0], "make a pipe");
    File writer(ends[1], "make a pipe");
    setenv("PINION_CHECK_LOG", format("/proc/{}/fd/{}", getpid(), writer.descriptor()).c_str(), 1);

    const pid_t child = fork();
    if (child < 0)
        fail(PI_ERROR_OUT_OF_RESOURCES, "cannot start a process: {}", errno_text(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        _exit(execute());
    }
    // The terminal sends these to the program too, which decides what comes of them.
    std::ignore = std::signal(SIGINT, SIG_IGN);
    std::ignore = std::signal(SIGQUIT, SIG_IGN);
    std::future<bool> has_faults = std::async(std::launch::async, relay, std::cref(reports));
    int status = 0;
    waitpid(child, &status, 0);
    writer.close();

    const int own = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (!has_faults.get())
        return own;
    std::cerr << "pinion: the program's kernels have the faults above\n";
    return own != 0 ? own : 1;
}

} // namespace pinion::cli
