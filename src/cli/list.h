#pragma once

#include <ostream>

namespace pinion::cli {

/// `pinion ls`: every candidate plugin, with its devices or the reason that it has none.
void list_plugins(std::ostream &out, bool as_json);

} // namespace pinion::cli
