#include "support/process.h"

#include "support/error.h"
#include "support/file.h"
#include "support/resource_limits.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

namespace pinion {
namespace {

using namespace std::chrono_literals;

constexpr size_t message_limit = 1 << 20;

using Streams = std::array<int, 4>; // the child's descriptors 0 to 3

// This runs between vfork and exec, in the parent's memory and with every signal blocked. It
// returns only on failure.
void exec_child(char *const *words, const Streams &streams, pid_t parent) {
    if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;
    for (int target = 0; target < std::ssize(streams); ++target)
        if (dup2(streams[target], target) < 0 || fcntl(target, F_SETFD, 0) != 0)
            return;
    close_range(streams.size(), ~0U, 0);
    // Ignoring a signal drops one that reached the parent's group while this was still in it.
    for (int number = 1; number < NSIG; ++number) {
        signal(number, SIG_IGN);
        signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execv(words[0], words);
}

// posix_spawn cannot tie a child's life to its parent's, and fork would copy the application.
pid_t spawn(const std::vector<std::string> &command, const Streams &streams) {
    const std::vector<char *> words = argv_of(command);
    const pid_t parent = getpid();
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    volatile int error = 0;
    const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions)
    if (child == 0) {
        exec_child(words.data(), streams, parent);
        error = errno;
        _exit(EXIT_FAILURE);
    }
    if (child < 0)
        error = errno;
    else if (error != 0)
        waitpid(child, nullptr, 0);
    pthread_sigmask(SIG_SETMASK, &saved, nullptr);
    if (error != 0)
        fail(PI_ERROR_OUT_OF_RESOURCES, "cannot run {}: {}", command[0],
             errno_text_with_limit(error));
    return child;
}

// Appends one read of the pipe, or returns false at its end. `messages` has room reserved, so
// nothing throws while there is a child to reap.
bool read_some(const File &pipe, std::string &messages) {
    char block[1 << 12];
    const ssize_t size = TEMP_FAILURE_RETRY(read(pipe.descriptor(), block, sizeof block));
    if (size > 0)
        messages.append(block,
                        std::min(static_cast<size_t>(size), message_limit - messages.size()));
    return size > 0;
}

bool is_readable(const File &pipe, std::chrono::milliseconds within) {
    pollfd readable{pipe.descriptor(), POLLIN, 0};
    return poll(&readable, 1, static_cast<int>(within.count())) > 0;
}

// The end of the pipe only hints that the child has gone, since a process that another thread
// forks may hold it open. Gives false if the time runs out first.
bool await(pid_t child, const File &pipe, std::chrono::nanoseconds left, std::string &messages,
           std::optional<int> &status) {
    constexpr std::chrono::nanoseconds longest_step = 1s; // a longer one was spent suspended
    auto pause = 50us;
    for (auto last = std::chrono::steady_clock::now(); left > 0s;) {
        if (is_readable(pipe, 20ms) && !read_some(pipe, messages)) {
            std::this_thread::sleep_for(pause);
            pause += pause < 20ms ? pause / 8 : 0us;
        }
        int reported = 0;
        if (const pid_t ended = waitpid(child, &reported, WNOHANG); ended != 0) {
            status = ended == child ? std::optional(reported) : std::nullopt;
            return true;
        }
        const auto now = std::chrono::steady_clock::now();
        left -= std::min(now - std::exchange(last, now), longest_step);
    }
    return false;
}

} // namespace

std::vector<char *> argv_of(const std::vector<std::string> &command) {
    std::vector<char *> words(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i)
        words[i] = const_cast<char *>(command[i].c_str());
    return words;
}

std::string find_program(std::string_view names) {
    const char *folders = getenv("PATH");
    for (const std::string_view name : split(names, ' ')) {
        for (const std::string_view folder : split(folders ? folders : "", ':')) {
            std::string path = format("{}/{}", folder, name);
            if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                                      access(path.c_str(), X_OK) == 0)
                return path;
        }
    }
    return "";
}

ProcessResult run_process(const std::vector<std::string> &command, std::string_view input,
                          std::chrono::milliseconds limit) {
    int ends[2] = {-1, -1};
    const File reader(pipe2(ends, O_CLOEXEC) == 0 ? ends[0] : -1, "create a pipe");
    File writer(ends[1], "create a pipe");
    const File output = File::in_memory("pinion-output");
    const File report = File::in_memory("pinion-report");
    std::string messages;
    messages.reserve(message_limit);

    const pid_t child =
        spawn(command, {File::in_memory("pinion-input", input).descriptor(), output.descriptor(),
                        writer.descriptor(), report.descriptor()});
    writer.close();
    ProcessResult result;
    result.timed_out = !await(child, reader, limit, messages, result.status);
    if (result.timed_out) {
        kill(-child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    }
    while (messages.size() < message_limit && is_readable(reader, 0ms) &&
           read_some(reader, messages)) {
    }
    result.output = output.contents();
    result.report = report.contents();
    result.messages = messages;
    return result;
}

} // namespace pinion
