// Finds the files that a driver's compiler may read for some source. The cache needs that list, and
// no driver reports it.
#pragma once

#include "core/programs/module.h"

namespace pinion::core {

/// A serialised BuildInputs, with every file that an #include could name, whether or not it is
/// reached. Nothing if the text alone cannot tell, or if the source may read the clock.
std::optional<std::string> scan_source(const Code &code, const std::string &options);

} // namespace pinion::core
