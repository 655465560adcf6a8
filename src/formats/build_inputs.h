// The files that a build looked at, so that a later one can tell whether it would see the same.
#pragma once

#include <map>
#include <string>

namespace pinion {

/// Where pinion-cc writes its inputs, when it is asked to.
inline constexpr int report_descriptor = 3;

class BuildInputs {
public:
    /// A header, by its contents. A relative path stays relative.
    void add_read(const std::string &path, std::string_view contents);
    /// A place that was searched, by whether it is absent, a folder or a file. A header that
    /// appears there later may hide the one that was found.
    void add_searched(const std::string &path);
    /// A part of the compiler, by its size and time.
    void add_tool(const std::string &path);
    /// A part of the compiler that find_program looks for. Gives what it finds now.
    std::string add_program(const std::string &names);

    std::string serialized() const;
    /// Whether each file in such a list is still as it was. One that cannot be read is not.
    static bool are_unchanged(std::string_view serialized);

private:
    enum class Check : char { contents = 'c', kind = 'k', program = 'p', stamp = 's' };
    static std::string state_of(Check check, const std::string &path);

    std::map<std::pair<Check, std::string>, std::string> states_;
};

/// A file's size and time of change, or "" if there is none.
std::string stamp_of(const std::string &path);

} // namespace pinion
