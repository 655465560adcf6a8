// pinion config: showing the settings, and starting a file of them.
#pragma once

#include <ostream>

namespace pinion::cli {

/// Shows what is in effect, and where it came from. False if the file has problems.
bool show_config(std::ostream &out, std::ostream &problems, bool as_json);
/// Writes a file in which every setting is a comment. Throws if there is a file already.
void create_config(std::ostream &out);

} // namespace pinion::cli
