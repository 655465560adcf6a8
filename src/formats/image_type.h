// The image types of OpenCL C. Binaries and drivers record only the name of a parameter's type, and
// this table is the one place that says what such a name means.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace pinion {

struct ImageType {
    enum Flag : uint8_t { array = 1, buffer = 2, depth = 4, multisampled = 8 };

    uint8_t dimensions = 0; // not counting the layers of an array
    uint8_t flags = 0;

    bool operator==(const ImageType &) const = default;
};

/// Returns nothing for any other name, including that of a typedef.
constexpr std::optional<ImageType> image_type_named(std::string_view name) {
    using enum ImageType::Flag;
    constexpr std::pair<std::string_view, ImageType> types[] = {
        {"image1d_t", {1}},
        {"image1d_array_t", {1, array}},
        {"image1d_buffer_t", {1, buffer}},
        {"image2d_t", {2}},
        {"image2d_array_t", {2, array}},
        {"image2d_depth_t", {2, depth}},
        {"image2d_array_depth_t", {2, array | depth}},
        {"image2d_msaa_t", {2, multisampled}},
        {"image2d_array_msaa_t", {2, array | multisampled}},
        {"image2d_msaa_depth_t", {2, multisampled | depth}},
        {"image2d_array_msaa_depth_t", {2, array | multisampled | depth}},
        {"image3d_t", {3}},
    };
    for (const auto &[spelling, type] : types)
        if (spelling == name)
            return type;
    return std::nullopt;
}

} // namespace pinion
