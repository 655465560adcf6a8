// The address spaces of the front end's IR, which is for SPIR. Both GPU vendors number global and
// local memory in the same way.
#pragma once

namespace pinion::compiler {

enum SpirSpace : unsigned { private_space, global_space, constant_space, local_space };

} // namespace pinion::compiler
