#include "cli/exec.h"

#include "cli/checked_run.h"
#include "cli/common.h"
#include "cli/installation.h"
#include "support/process.h"
#include "support/settings.h"

#include <unistd.h>

#include <cstring>
#include <iostream>

namespace pinion::cli {
namespace {

namespace fs = std::filesystem;

// The one plugin to load, if the selector names one. Opening the others' drivers can take longer
// than the user's whole program.
std::optional<std::string> only_plugin_for(const std::string &selector) {
    std::string name = selector.substr(0, selector.find(':'));
    std::error_code ignored;
    if (setting("PINION_PLUGINS") ||
        !exists(installed_plugins() / format("libpi_{}.so", name), ignored))
        return std::nullopt;
    return name;
}

struct Target {
    fs::path plugin;
    bool is_driver;
    std::string index; // among the plugin's devices; empty for all of them
};

// With no selector, a device that Pinion drives itself comes before any that it reaches through
// another vendor's OpenCL driver, since an OpenCL program would bypass Pinion there.
Owned<pinion_device> open_default(Manager &manager) {
    Owned<pinion_device> best = manager.open(nullptr);
    const pinion_device_info &passed_over = *pinion_device_get_info(best.get());
    if (is_opencl_driver(passed_over.plugin->path))
        return best;
    for (size_t i = 0; const auto *info = pinion_device_manager_get_info(manager, i); ++i) {
        if (is_opencl_driver(info->plugin->path) && !info->settings->disabled) {
            manager.notices.push_back(format(
                "using {}, since {} ({}) has another vendor's driver; a program of DPC++ 2024.2 "
                "can have that with --device {}",
                info->id, passed_over.id, passed_over.name, passed_over.id));
            return manager.open(info->id);
        }
    }
    return best;
}

Target choose_target(const std::string &selector) {
    const std::optional<std::string> plugins = only_plugin_for(selector);
    Manager manager(plugins ? plugins->c_str() : nullptr);
    const Owned<pinion_device> device =
        selector.empty() ? open_default(manager) : manager.open(selector.c_str());
    const pinion_device_info &info = *pinion_device_get_info(device.get());
    const bool is_driver = is_opencl_driver(info.plugin->path);
    if (!is_driver)
        manager.notices.push_back(
            format("{} ({}) has another vendor's driver. Only a program of DPC++ 2024.2 reaches it "
                   "through Pinion; any other gets the system's OpenCL platforms",
                   info.id, info.name));
    for (const std::string &notice : manager.notices)
        std::cerr << "pinion: " << notice << '\n';
    return {fs::absolute(info.plugin->path), is_driver,
            selector == info.plugin->name ? "" : std::strrchr(info.id, ':') + 1};
}

// ocl-icd takes a library in OCL_ICD_VENDORS as its only driver, and ignores OCL_ICD_FILENAMES.
// Khronos's loader opens OCL_ICD_FILENAMES, and then finds that OCL_ICD_VENDORS is no folder. So
// neither reads a vendors folder, and no file need be written.
void direct_opencl_loaders(const Target &target) {
    unsetenv("PINION_ICD_DEVICE");
    if (!target.is_driver)
        return; // the OpenCL plugin needs the system's drivers
    if (target.plugin.native().find(':') != std::string::npos)
        fail(PI_ERROR_INVALID_OPERATION, "{} has a colon, which OCL_ICD_FILENAMES cannot take",
             target.plugin.native());
    setenv("OCL_ICD_VENDORS", target.plugin.c_str(), 1);
    setenv("OCL_ICD_FILENAMES", target.plugin.c_str(), 1);
    unsetenv("OCL_ICD_DEFAULT_PLATFORM"); // an index into the list that is now gone
    if (!target.index.empty())
        setenv("PINION_ICD_DEVICE", target.index.c_str(), 1);
}

// DPC++ numbers a plugin's devices as we do, and knows any of our plugins as "opencl".
void direct_dpcpp(const Target &target) {
    setenv("PINION_SYCL_PLUGIN", target.plugin.c_str(), 1);
    setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", 0); // DPC++'s sycl.conf is stricter
    setenv("ONEAPI_DEVICE_SELECTOR",
           format("opencl:{}", target.index.empty() ? "*" : target.index).c_str(), 1);
}

void install_redirection() {
    const std::string library = installed_plugins() / "libpinion_redirect.so";
    if (library.find(':') != std::string::npos || !fs::exists(library))
        fail(PI_ERROR_INVALID_OPERATION,
             "{} is missing, or has a colon, which LD_AUDIT cannot take", library);
    const std::string others = setting("LD_AUDIT").value_or("");
    if (std::ranges::count(split(others, ':'), library) == 0)
        setenv("LD_AUDIT", (others.empty() ? library : format("{}:{}", library, others)).c_str(),
               1);
}

int replace_process(const std::vector<std::string> &command) {
    const std::vector<char *> words = argv_of(command);
    execvp(words[0], words.data());
    const int error = errno;
    std::cerr << format("pinion: cannot run {}: {}\n", command[0], errno_text(error));
    return error == ENOENT ? 127 : 126;
}

} // namespace

int execute(std::string selector, bool checks, const std::vector<std::string> &command) {
    if (command.empty())
        fail(PI_ERROR_INVALID_VALUE, "there is no program to run; try pinion exec -- ./app");
    if (checks && !setting("PINION_CHECK"))
        setenv("PINION_CHECK", "all", 1);
    checks = setting("PINION_CHECK").has_value();
    if (selector.empty())
        selector = setting("PINION_DEVICE").value_or(checks ? "emulator" : "");
    const Target target = choose_target(selector);
    direct_opencl_loaders(target);
    direct_dpcpp(target);
    install_redirection();
    if (checks)
        return run_checked([&] { return replace_process(command); });
    setenv("PINION_LOG", "failures", 0); // most programs print only a code
    return replace_process(command);
}

} // namespace pinion::cli
