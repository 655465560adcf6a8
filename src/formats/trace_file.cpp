#include "formats/trace_file.h"

#include "support/error.h"

#include <fcntl.h>
#include <unistd.h>

namespace pinion {
namespace {

// The locks belong to the open file, and so end with the process that took them.
enum LockedByte : int { while_writing, while_open };

constexpr std::string_view head = R"([{"ph":"M","name":"pinion","args":{"version":1}})";
constexpr std::string_view tail = "\n]\n";

File open_for_tracing(const std::string &path) {
    const std::string action = "open the trace " + path;
    return {open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666), action};
}

} // namespace

TraceFile::TraceFile(const std::string &path) : file_(open_for_tracing(path)) {
    lock(while_writing, F_WRLCK);
    lock(while_open, F_RDLCK);
    flock others{.l_type = F_WRLCK, .l_start = while_open, .l_len = 1};
    if (fcntl(file_.descriptor(), F_OFD_GETLK, &others) != 0 || others.l_type == F_UNLCK) {
        if (ftruncate(file_.descriptor(), 0) != 0)
            fail(PI_ERROR_INVALID_VALUE, "cannot empty the trace {}: {}", path, errno_text(errno));
        file_.write(format("{}{}", head, tail));
    }
    lock(while_writing, F_UNLCK);
}

// On a file system with no locks, a lone writer still gets its trace.
void TraceFile::lock(int byte, short type) const {
    flock range{.l_type = type, .l_start = byte, .l_len = 1};
    TEMP_FAILURE_RETRY(fcntl(file_.descriptor(), F_OFD_SETLKW, &range));
}

void TraceFile::append(std::string_view events) const {
    const std::string bytes = format("{}{}", events, tail);
    lock(while_writing, F_WRLCK);
    lseek(file_.descriptor(), -static_cast<off_t>(tail.size()), SEEK_END);
    try {
        file_.write(bytes);
    } catch (...) {
        lock(while_writing, F_UNLCK);
        throw;
    }
    lock(while_writing, F_UNLCK);
}

} // namespace pinion
