#include "runtime/programs/device_libraries.h"

#include "support/error.h"

#include <algorithm>

namespace pinion::runtime {
namespace {

struct Library {
    std::string_view name;
    std::string_view extension; // a device that reports it has the library's functions built in
};

// Bit N of an image's DeviceLibReqMask property asks for entry N.
constexpr Library libraries[] = {
    {"cassert", "cl_intel_devicelib_assert"},
    {"cmath", "cl_intel_devicelib_math"},
    {"cmath-fp64", "cl_intel_devicelib_math_fp64"},
    {"complex", "cl_intel_devicelib_complex"},
    {"complex-fp64", "cl_intel_devicelib_complex_fp64"},
    {"cstring", "cl_intel_devicelib_cstring"},
    {"imf", "cl_intel_devicelib_imf"},
    {"imf-fp64", "cl_intel_devicelib_imf_fp64"},
    {"imf-bf16", "cl_intel_devicelib_imf_bf16"},
    {"bfloat16", "cl_intel_bfloat16_conversions"},
};

} // namespace

CodeImages DeviceLibraries::needed(uint32_t mask, std::string_view extensions) {
    const auto has = [all = split(extensions, ' ')](std::string_view one) {
        return std::ranges::count(all, one) != 0;
    };
    CodeImages images;
    for (size_t bit = 0; bit < std::size(libraries); ++bit) {
        const Library &library = libraries[bit];
        if (!(mask >> bit & 1) || has(library.extension) ||
            (library.name.ends_with("fp64") && !has("cl_khr_fp64")))
            continue;
        const std::string file = format("libsycl-fallback-{}.spv", library.name);
        if (folder_.empty())
            fail(PI_ERROR_INVALID_VALUE,
                 "the image needs DPC++'s {}; set PINION_DEVICE_LIBRARIES to its folder", file);
        images.push_back(read_.get(
            file, [&] { return CodeImage::from_file(format("{}/{}", folder_, file)).at(0); }));
    }
    return images;
}

} // namespace pinion::runtime
