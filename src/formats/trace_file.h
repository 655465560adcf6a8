// A file of trace events in the JSON that Perfetto reads. Any plugins and processes may append to
// it at once, and it is whole JSON after each append.
#pragma once

#include "support/file.h"

namespace pinion {

class TraceFile {
public:
    /// Starts the file anew, unless somebody else has it open.
    explicit TraceFile(const std::string &path);

    /// Each event has ",\n" in front of it.
    void append(std::string_view events) const;

private:
    void lock(int byte, short type) const;

    File file_;
};

} // namespace pinion
