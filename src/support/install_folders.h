// Finding Pinion's other files from the place of the running code, so that a tree can be moved.
#pragma once

#include <filesystem>

namespace pinion {

/// The folder that really holds the calling library or program, with symbolic links followed.
std::filesystem::path own_folder();

/// Where the plugins are, given the folder of libpinion.
std::filesystem::path plugin_folder(const std::filesystem::path &library_folder);

} // namespace pinion
