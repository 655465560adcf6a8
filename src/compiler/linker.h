// From object files to a shared object, with LLD in this process.
#pragma once

#include <string>
#include <vector>

namespace pinion::compiler {

/// Every symbol must be defined, by an object or by one of the `libraries`, which are paths.
std::string link_shared_object(const std::vector<std::string> &objects,
                               const std::vector<std::string> &libraries);

} // namespace pinion::compiler
