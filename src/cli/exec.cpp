#include "cli/exec.h"

#include "cli/common.h"
#include "formats/shared_library.h"
#include "support/install_folders.h"
#include "support/process.h"
#include "support/settings.h"

#include <unistd.h>

#include <cstring>
#include <iostream>

namespace pinion::cli {
namespace {

namespace fs = std::filesystem;

fs::path installed_file(const std::string &name) {
    return plugin_folder(fs::canonical(SharedLibrary(PINION_LIBRARY).path()).parent_path()) / name;
}

// The one plugin to load, if the selector names one. Opening the others' drivers can take longer
// than the user's whole program.
std::optional<std::string> only_plugin_for(const std::string &selector) {
    std::string name = selector.substr(0, selector.find(':'));
    std::error_code ignored;
    if (setting("PINION_PLUGINS") || !exists(installed_file(format("libpi_{}.so", name)), ignored))
        return std::nullopt;
    return name;
}

void choose_plugin(const std::string &selector) {
    const std::optional<std::string> plugins = only_plugin_for(selector);
    const Manager manager(plugins ? plugins->c_str() : nullptr);
    const Owned<pinion_device> device = manager.open(selector.empty() ? nullptr : selector.c_str());
    const pinion_device_info &info = *pinion_device_get_info(device.get());
    for (const std::string &notice : manager.notices)
        std::cerr << "pinion: " << notice << '\n';

    setenv("PINION_SYCL_PLUGIN", fs::absolute(info.plugin->path).c_str(), 1);
    setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", 0); // DPC++'s sycl.conf is stricter
    setenv("PINION_LOG", "failures", 0);                      // DPC++ itself prints only a code
    // DPC++ numbers a plugin's devices as we do, and knows any of our plugins as "opencl".
    if (selector == info.plugin->name)
        unsetenv("ONEAPI_DEVICE_SELECTOR");
    else
        setenv("ONEAPI_DEVICE_SELECTOR", format("opencl{}", std::strrchr(info.id, ':')).c_str(), 1);
}

void install_redirection() {
    const std::string library = installed_file("libpinion_redirect.so");
    if (library.find(':') != std::string::npos || !fs::exists(library))
        fail(PI_ERROR_INVALID_OPERATION,
             "{} is missing, or has a colon, which LD_AUDIT cannot take", library);
    const std::string others = setting("LD_AUDIT").value_or("");
    if (std::ranges::count(split(others, ':'), library) == 0)
        setenv("LD_AUDIT", (others.empty() ? library : format("{}:{}", library, others)).c_str(),
               1);
}

} // namespace

int execute(std::string selector, const std::vector<std::string> &command) {
    if (command.empty())
        fail(PI_ERROR_INVALID_VALUE, "there is no program to run; try pinion exec -- ./app");
    choose_plugin(selector.empty() ? setting("PINION_DEVICE").value_or("") : std::move(selector));
    install_redirection();
    const std::vector<char *> words = argv_of(command);
    execvp(words[0], words.data());
    const int error = errno;
    std::cerr << format("pinion: cannot run {}: {}\n", command[0], errno_text(error));
    return error == ENOENT ? 127 : 126;
}

} // namespace pinion::cli
