// A mock cannot run a GPU's code. It runs the image's twin: a build of the same kernels for the
// host, which lies in the folder MOCK_TWINS under the hash of the image.
#pragma once

#include "support/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdlib>

namespace mock {

inline std::string twin_path(std::string_view image) {
    const char *folder = std::getenv("MOCK_TWINS");
    return pinion::format("{}/{:016x}.so", folder ? folder : ".",
                          XXH3_64bits(image.data(), image.size()));
}

} // namespace mock
