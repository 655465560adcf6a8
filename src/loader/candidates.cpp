#include "loader/candidates.h"

#include "support/install_folders.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace pinion::loader {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "libpi_";
constexpr std::string_view suffix = ".so";

fs::path installed_folder() {
    return plugin_folder(own_folder());
}

std::string name_of(const fs::path &file) {
    const std::string stem = file.stem();
    return stem.starts_with(prefix) ? stem.substr(prefix.size()) : stem;
}

Candidate file_candidate(const fs::path &file) {
    std::error_code error;
    const bool usable = fs::is_regular_file(file, error);
    return {name_of(file), file, usable ? "" : error ? error.message() : "not a regular file"};
}

std::vector<Candidate> folder_candidates(const fs::path &folder) {
    std::vector<Candidate> found;
    std::error_code error;
    for (const fs::directory_entry &entry : fs::directory_iterator(folder, error)) {
        const std::string file = entry.path().filename();
        if (file.starts_with(prefix) && file.ends_with(suffix))
            found.push_back(file_candidate(entry.path()));
    }
    if (found.empty())
        return {{folder.filename(), folder,
                 error ? error.message() : "the folder holds no libpi_*.so file"}};
    // The two plugins that run on any machine sort first, so that their indices do not depend on
    // which others are installed.
    std::ranges::sort(found, {}, [](const Candidate &candidate) {
        return std::pair(candidate.name != "emulator" && candidate.name != "opencl",
                         candidate.name);
    });
    return found;
}

// A word with no slash always names an installed plugin, so that nothing loads from the working
// folder by accident.
std::vector<Candidate> expand(std::string_view item) {
    if (item.find('/') == std::string_view::npos && item != "." && item != "..") {
        const std::string file =
            item.ends_with(suffix) ? std::string(item) : format("{}{}{}", prefix, item, suffix);
        return {file_candidate(installed_folder() / file)};
    }
    std::error_code ignored;
    if (fs::is_directory(item, ignored))
        return folder_candidates(item);
    return {file_candidate(item)};
}

} // namespace

std::vector<Candidate> find_candidates(std::string_view list) {
    if (list.empty())
        return folder_candidates(installed_folder());
    std::vector<Candidate> candidates;
    std::set<fs::path> seen;
    for (const std::string_view item : split(list, ':')) {
        for (Candidate &candidate : expand(item)) {
            std::error_code error;
            const fs::path real = fs::canonical(candidate.path, error);
            if (seen.insert(error ? fs::path(candidate.path) : real).second)
                candidates.push_back(std::move(candidate));
        }
    }
    return candidates;
}

} // namespace pinion::loader
