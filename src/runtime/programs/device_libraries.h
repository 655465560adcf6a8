// DPC++'s fallback libraries: the C library's functions as SPIR-V, for a device that lacks them.
#pragma once

#include "runtime/once_cache.h"
#include "runtime/programs/code_image.h"

namespace pinion::runtime {

class DeviceLibraries {
public:
    explicit DeviceLibraries(std::string folder) : folder_(std::move(folder)) {}

    /// The libraries in an image's `mask`, less those that a device with these extensions has built
    /// in or cannot run. Each file is read once.
    CodeImages needed(uint32_t mask, std::string_view extensions);

private:
    std::string folder_;
    OnceCache<const CodeImage> read_{SIZE_MAX};
};

} // namespace pinion::runtime
