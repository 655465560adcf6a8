// The resource limits of this process, which its children inherit.
#pragma once

#include <sys/resource.h>

#include <string>

namespace pinion {

/// A clause for each of them that has a limit, such as "; RLIMIT_AS (ulimit -v) is 1048576 bytes".
std::string limits_on(std::initializer_list<int> resources);

/// As errno_text, followed by the limits that give such an error.
std::string errno_text_with_limit(int number);

} // namespace pinion
