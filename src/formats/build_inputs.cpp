#include "formats/build_inputs.h"

#include "formats/checksum.h"
#include "formats/fields.h"
#include "support/file.h"
#include "support/log.h"
#include "support/process.h"

#include <sys/stat.h>

namespace pinion {

std::string stamp_of(const std::string &path) {
    struct stat status{};
    return stat(path.c_str(), &status) != 0
               ? ""
               : format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string BuildInputs::state_of(Check check, const std::string &path) {
    if (check == Check::stamp)
        return stamp_of(path);
    if (check == Check::program)
        return find_program(path);
    struct stat status{};
    if (stat(path.c_str(), &status) != 0)
        return "";
    if (check == Check::contents && S_ISREG(status.st_mode))
        return digest_of(File::open(path).contents());
    return S_ISDIR(status.st_mode) ? "folder" : "file";
}

void BuildInputs::add_read(const std::string &path, std::string_view contents) {
    states_.erase({Check::kind, path});
    states_.try_emplace({Check::contents, path}, digest_of(contents));
}

void BuildInputs::add_searched(const std::string &path) {
    if (!states_.contains({Check::contents, path}))
        states_.try_emplace({Check::kind, path}, state_of(Check::kind, path));
}

void BuildInputs::add_tool(const std::string &path) {
    states_.try_emplace({Check::stamp, path}, stamp_of(path));
}

std::string BuildInputs::add_program(const std::string &names) {
    return states_.try_emplace({Check::program, names}, find_program(names)).first->second;
}

std::string BuildInputs::serialized() const {
    std::string bytes;
    for (const auto &[what, state] : states_)
        bytes += fields({static_cast<char>(what.first) + what.second, state});
    return bytes;
}

bool BuildInputs::are_unchanged(std::string_view serialized) try {
    while (!serialized.empty()) {
        const std::string_view what = take_field(serialized);
        const auto check = read_at<Check>(what, 0);
        if (const std::string path(what.substr(1));
            state_of(check, path) != take_field(serialized)) {
            log("cache", "miss: {} has changed", path);
            return false;
        }
    }
    return true;
} catch (const Error &error) {
    log("cache", "miss: {}", error.what());
    return false;
}

} // namespace pinion
