// The files that a build looked at, so that a later one can tell whether it would see the same.
#pragma once

#include <map>
#include <string>

namespace pinion {

/// Where pinion-cc writes its inputs, when it is asked to.
inline constexpr int report_descriptor = 3;

class BuildInputs {
public:
    /// Records the hash of a header that was read. A relative path stays relative.
    void add_read(const std::string &path, std::string_view contents);
    /// Records whether a path that was searched is absent, a folder or a file. A header that
    /// appears there later may hide the one that was found.
    void add_searched(const std::string &path);
    /// Records the size and modification time of a file that is part of the compiler.
    void add_tool(const std::string &path);
    /// Records which of the programs `names` is found on PATH, and returns its path.
    std::string add_program(const std::string &names);

    std::string serialized() const;
    /// Whether every recorded file is still as it was. An unreadable file counts as changed.
    static bool are_unchanged(std::string_view serialized);

private:
    enum class Check : char { contents = 'c', kind = 'k', program = 'p', stamp = 's' };
    static std::string state_of(Check check, const std::string &path);

    std::map<std::pair<Check, std::string>, std::string> states_;
};

/// A file's size and time of change, or "" if there is none.
std::string stamp_of(const std::string &path);

} // namespace pinion
