// The files of the installation that this command belongs to.
#pragma once

#include <filesystem>

namespace pinion::cli {

/// The absolute path of the folder that holds the plugins.
std::filesystem::path installed_plugins();

/// Whether an OpenCL loader can use a plugin as a driver.
bool is_opencl_driver(const std::filesystem::path &plugin);

} // namespace pinion::cli
