// Lists of names with versions, and the extensions of a device.
#pragma once

#include "front/cl/table.h"

namespace pinion::front::cl {

using NamedVersions = std::vector<cl_name_version>;

cl_name_version named_version(std::string_view name, cl_version version = CL_MAKE_VERSION(1, 0, 0));
bool has_name(const NamedVersions &list, std::string_view name);
/// With spaces between them.
std::string names_of(const NamedVersions &list);

/// The language's extensions, and those of the API that work on the device.
NamedVersions extensions_of(Device &device);

} // namespace pinion::front::cl
