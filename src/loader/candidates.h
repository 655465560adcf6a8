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

/// The files are in the list's order, with a folder's sorted by name, and none comes twice. An
/// empty list stands for the installed plugins.
std::vector<Candidate> find_candidates(std::string_view list);

} // namespace pinion::loader
