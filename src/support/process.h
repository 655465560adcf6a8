// Running another program, with no shell and no temporary file.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace pinion {

struct ProcessResult {
    std::string output;
    std::string messages; // standard error, cut off after a mebibyte
    std::string report;   // what it wrote to descriptor 3
    bool timed_out = false;
    /// As from waitpid. Unknown where the application ignores SIGCHLD or reaps children itself.
    std::optional<int> status;
};

/// As exec takes a command. It points into the words.
std::vector<char *> argv_of(const std::vector<std::string> &command);

/// The path of the first of `names`, which spaces separate, that is on PATH. Empty if none is.
std::string find_program(std::string_view names);

/// Runs the file `command[0]` with `input` as its standard input, and kills it at the time limit.
/// It has a process group of its own, so a terminal's signals miss it, and it dies with the caller.
/// It inherits no other descriptor, and no blocked or ignored signal.
ProcessResult run_process(const std::vector<std::string> &command, std::string_view input,
                          std::chrono::milliseconds limit);

} // namespace pinion
