#include "support/install_folders.h"

#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <cstdlib>

namespace pinion {
namespace {

// The name that this library was opened by may be relative, so resolve it while it loads.
char own_path[PATH_MAX];

[[gnu::constructor]] void remember_own_path() {
    Dl_info symbol{};
    link_map *library = nullptr;
    if (dladdr1(own_path, &symbol, reinterpret_cast<void **>(&library), RTLD_DL_LINKMAP) == 0 ||
        !realpath(*library->l_name ? library->l_name : "/proc/self/exe", own_path))
        own_path[0] = '\0';
}

} // namespace

std::filesystem::path own_folder() {
    return std::filesystem::path(own_path).parent_path();
}

// An installation has a folder for them; a build tree and a wheel have them right there.
std::filesystem::path plugin_folder(const std::filesystem::path &library_folder) {
    std::error_code ignored;
    const std::filesystem::path folder = library_folder / "pinion";
    return is_directory(folder, ignored) ? folder : library_folder;
}

} // namespace pinion
