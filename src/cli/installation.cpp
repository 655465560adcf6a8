#include "cli/installation.h"

#include "formats/shared_library.h"
#include "support/install_folders.h"

namespace pinion::cli {

std::filesystem::path installed_plugins() {
    const std::string library = SharedLibrary(PINION_LIBRARY).path();
    return plugin_folder(std::filesystem::canonical(library).parent_path());
}

bool is_opencl_driver(const std::filesystem::path &plugin) {
    return SharedLibrary(plugin).find<void>("clIcdGetPlatformIDsKHR") != nullptr;
}

} // namespace pinion::cli
