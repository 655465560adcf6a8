#include "support/process.h"

#include "support/error.h"
#include "support/file.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace pinion {
namespace {

constexpr size_t message_limit = 1 << 20;

pid_t spawn(const std::vector<std::string> &command, const File &input, const File &output,
            const File &messages, const File &report) {
    const std::vector<char *> words = argv_of(command);

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    int error = posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO) |
                posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO) |
                posix_spawn_file_actions_adddup2(&streams, messages.descriptor(), STDERR_FILENO) |
                posix_spawn_file_actions_adddup2(&streams, report.descriptor(), STDERR_FILENO + 1);
    pid_t child = 0;
    if (error == 0)
        error = posix_spawn(&child, words[0], &streams, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&streams);
    if (error != 0)
        fail(PI_ERROR_OUT_OF_RESOURCES, "cannot run {}: {}", command[0], errno_text(error));
    return child;
}

// Reads until the child closes the pipe by exiting. False if the deadline comes first. `messages`
// has room reserved, so nothing throws while there is a child to reap.
bool read_to_end(const File &pipe, std::chrono::steady_clock::time_point deadline,
                 std::string &messages) {
    using namespace std::chrono;
    for (;;) {
        const auto left = ceil<milliseconds>(deadline - steady_clock::now()).count();
        if (left <= 0)
            return false;
        pollfd readable{pipe.descriptor(), POLLIN, 0};
        if (poll(&readable, 1, static_cast<int>(left)) <= 0)
            continue;
        char block[4096];
        const ssize_t size = TEMP_FAILURE_RETRY(read(pipe.descriptor(), block, sizeof block));
        if (size <= 0)
            return true;
        messages.append(block,
                        std::min(static_cast<size_t>(size), message_limit - messages.size()));
    }
}

} // namespace

std::vector<char *> argv_of(const std::vector<std::string> &command) {
    std::vector<char *> words(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i)
        words[i] = const_cast<char *>(command[i].c_str());
    return words;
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
        spawn(command, File::in_memory("pinion-input", input), output, writer, report);
    writer.close();
    ProcessResult result;
    result.timed_out = !read_to_end(reader, std::chrono::steady_clock::now() + limit, messages);
    if (result.timed_out)
        kill(child, SIGKILL);
    if (int status = 0; TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child)
        result.status = status;
    result.output = output.contents();
    result.report = report.contents();
    result.messages = messages;
    return result;
}

} // namespace pinion
