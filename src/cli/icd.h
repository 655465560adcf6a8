// pinion icd: registering the plugins as installable client drivers. A registration is a file
// pinion-NAME.icd in a vendors folder, which holds the path of libpi_NAME.so. No other is touched.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

namespace pinion::cli {

constexpr const char *system_vendors_folder = "/etc/OpenCL/vendors";

struct Registration {
    enum class State : char { current, other_installation, stale, foreign };

    std::filesystem::path file;
    std::filesystem::path library; // as a loader reads it
    State state;
};

/// Sorted by file. A folder that does not exist has none.
std::vector<Registration> registrations_in(const std::filesystem::path &folder);
/// A sentence on the file, and on how to mend it if it is stale.
std::string describe(const Registration &registration);

/// Both throw, having changed nothing, if another installation is registered, unless `force` is
/// set.
void install_drivers(std::ostream &out, const std::filesystem::path &folder, bool force);
void uninstall_drivers(std::ostream &out, const std::filesystem::path &folder, bool force);
/// False if a registration is stale.
bool show_registrations(std::ostream &out, const std::filesystem::path &folder);

} // namespace pinion::cli
