// The checks of a copy between buffers that OpenCL makes and PI does not.
#pragma once

#include "front/buffers.h"

namespace pinion::front::cl {

Operation checked_rect_copy(const Context &context, Buffer &source, const Box &in_source,
                            Buffer &target, const Box &in_target, const Size3 &region);

} // namespace pinion::front::cl
