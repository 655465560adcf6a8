// Where the mappings of virtual memory lie, for a driver whose transfers cannot span them.
#pragma once

#include <cstddef>

namespace pinion::gpu {

/// How many of `size` bytes from `start` one transfer may cover. Any thread may ask.
size_t size_within_mapping(const std::byte *start, size_t size);

} // namespace pinion::gpu
