// pinion cache: showing, warming and clearing the kernel cache.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace pinion::cli {

void show_cache(std::ostream &out, bool as_json);
void clear_cache(std::ostream &out);
/// Builds each file of OpenCL C or SPIR-V on every device. Throws at the end if a build failed.
void warm_cache(std::ostream &out, const std::vector<std::string> &files,
                const std::string &options);

} // namespace pinion::cli
