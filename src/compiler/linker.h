// From an object file to a shared object, with LLD in this process.
#pragma once

#include <string>
#include <vector>

namespace pinion::compiler {

/// Every symbol must be defined, by the object or by one of the `libraries`, which are paths.
std::string link_shared_object(std::string_view object, const std::vector<std::string> &libraries);

} // namespace pinion::compiler
