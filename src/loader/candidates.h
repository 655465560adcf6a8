// Turns a list such as PINION_PLUGINS into the files to try.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinion::loader {

struct Candidate {
    std::string name;
    std::string path;
    std::string why_missing; // why there is no file to try, else empty
};

/// In the list's order, a folder's plugins by name, and each file once. An empty list stands for
/// the installed plugins.
std::vector<Candidate> find_candidates(std::string_view list);

} // namespace pinion::loader
