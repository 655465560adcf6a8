// The PINION_ variables: from the environment, unless a call has set them for this library.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pinion {

/// An empty value counts as unset. A set-user-ID program gets nothing from its environment.
std::optional<std::string> setting(const char *name);

/// A whole number from `least` to `most`, which may end in K, M or G for a power of 1024.
std::optional<uint64_t> number_setting(const char *name, uint64_t least, uint64_t most);

/// Pinion's folder under the base that `variable` names, which by default is `in_home`. Empty if
/// there is no home.
std::string xdg_folder(const char *variable, const char *in_home);

/// A null value brings the environment's back.
void override_setting(const char *name, const char *value);

} // namespace pinion
