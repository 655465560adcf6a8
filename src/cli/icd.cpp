#include "cli/icd.h"

#include "cli/installation.h"
#include "support/error.h"
#include "support/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace pinion::cli {
namespace {

namespace fs = std::filesystem;
using State = Registration::State;

// For each file of a folder that is named PREFIX + NAME + SUFFIX, its name and its path.
std::map<std::string, fs::path> files_named(const fs::path &folder, std::string_view prefix,
                                            std::string_view suffix) {
    std::map<std::string, fs::path> files;
    std::error_code error;
    for (const fs::directory_entry &entry : fs::directory_iterator(folder, error)) {
        const std::string stem = entry.path().stem();
        if (stem.starts_with(prefix) && entry.path().extension() == suffix)
            files.emplace(stem.substr(prefix.size()), entry.path());
    }
    if (error && error != std::errc::no_such_file_or_directory)
        fail(PI_ERROR_INVALID_VALUE, "cannot read the folder {}: {}", folder.native(),
             error.message());
    return files;
}

Registration read_registration(const std::string &name, const fs::path &file) {
    std::error_code ignored;
    std::string text = is_regular_file(file, ignored) ? File::open(file).contents() : "";
    if (text.ends_with('\n'))
        text.pop_back();
    const std::string plugin = format("libpi_{}.so", name);
    if (fs::path(trimmed(text)).filename() != plugin)
        return {file, text, State::foreign};
    if (fs::status(text, ignored).type() == fs::file_type::not_found)
        return {file, text, State::stale};
    const bool is_ours = fs::equivalent(text, installed_plugins() / plugin, ignored);
    return {file, text, is_ours ? State::current : State::other_installation};
}

void refuse_other_installation(const std::vector<Registration> &present, std::string_view verb) {
    const auto other = std::ranges::find(present, State::other_installation, &Registration::state);
    if (other != present.end())
        fail(PI_ERROR_INVALID_OPERATION, "{}; add --force to {} it", describe(*other), verb);
}

// Creates the folder if need be.
void require_writable(const fs::path &folder) {
    std::error_code error;
    create_directories(folder, error);
    if (!error && eaccess(folder.c_str(), W_OK | X_OK) != 0)
        error.assign(errno, std::generic_category());
    if (error)
        fail(PI_ERROR_INVALID_OPERATION, "cannot write to {}: {}{}", folder.native(),
             error.message(),
             error == std::errc::permission_denied
                 ? ". Run this as root, or use pinion exec, which needs no registration"
                 : "");
}

void remove_registration(std::ostream &out, const Registration &registration) {
    fs::remove(registration.file);
    out << format("removed {}\n", registration.file.native());
}

} // namespace

std::vector<Registration> registrations_in(const fs::path &folder) {
    std::vector<Registration> registrations;
    for (const auto &[name, file] : files_named(folder, "pinion-", ".icd"))
        registrations.push_back(read_registration(name, file));
    return registrations;
}

std::string describe(const Registration &registration) {
    const std::string &file = registration.file.native();
    const std::string &library = registration.library.native();
    switch (registration.state) {
    case State::current: return format("{} registers {}", file, library);
    case State::other_installation:
        return format("{} registers another installation's {}", file, library);
    case State::stale:
        return format("{} is stale, since there is no file {:?}; run pinion icd install or "
                      "uninstall",
                      file, library);
    case State::foreign: break;
    }
    return format("{} was not written by Pinion", file);
}

void install_drivers(std::ostream &out, const fs::path &folder, bool force) {
    std::map<fs::path, fs::path> libraries; // by the file that is to register each
    for (const auto &[name, plugin] : files_named(installed_plugins(), "libpi_", ".so"))
        if (is_opencl_driver(plugin))
            libraries.emplace(folder / format("pinion-{}.icd", name), plugin);
    if (libraries.empty())
        fail(PI_ERROR_INVALID_OPERATION, "no plugin in {} is an OpenCL driver",
             installed_plugins().native());

    const std::vector<Registration> present = registrations_in(folder);
    for (const Registration &registration : present)
        if (registration.state == State::foreign && libraries.contains(registration.file))
            fail(PI_ERROR_INVALID_OPERATION, "{}; move it away first", describe(registration));
    if (!force)
        refuse_other_installation(present, "replace");

    umask(022); // every user's programs read these files
    require_writable(folder);
    for (const auto &[file, library] : libraries) {
        replace_file(file, library.native() + '\n');
        out << describe({file, library, State::current}) << '\n';
    }
    for (const Registration &registration : present)
        if (registration.state != State::foreign && !libraries.contains(registration.file))
            remove_registration(out, registration);
}

void uninstall_drivers(std::ostream &out, const fs::path &folder, bool force) {
    std::vector<Registration> present = registrations_in(folder);
    std::erase_if(present, [](const Registration &one) { return one.state == State::foreign; });
    if (!force)
        refuse_other_installation(present, "remove");
    if (present.empty())
        out << format("Pinion is not registered in {}\n", folder.native());
    else
        require_writable(folder);
    for (const Registration &registration : present)
        remove_registration(out, registration);
}

bool show_registrations(std::ostream &out, const fs::path &folder) {
    const std::vector<Registration> present = registrations_in(folder);
    if (present.empty())
        out << format("Pinion is not registered in {}\n", folder.native());
    for (const Registration &registration : present)
        out << describe(registration) << '\n';
    return std::ranges::count(present, State::stale, &Registration::state) == 0;
}

} // namespace pinion::cli
