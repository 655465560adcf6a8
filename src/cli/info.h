#pragma once

#include <ostream>
#include <string>

namespace pinion::cli {

/// `pinion info`: one device in full. With an empty selector, the one that an application gets.
void show_device(std::ostream &out, const std::string &selector, bool as_json);

} // namespace pinion::cli
