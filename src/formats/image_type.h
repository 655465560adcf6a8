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

inline constexpr std::pair<std::string_view, ImageType> image_types[] = {
    {"image1d_t", {1}},
    {"image1d_array_t", {1, ImageType::array}},
    {"image1d_buffer_t", {1, ImageType::buffer}},
    {"image2d_t", {2}},
    {"image2d_array_t", {2, ImageType::array}},
    {"image2d_depth_t", {2, ImageType::depth}},
    {"image2d_array_depth_t", {2, ImageType::array | ImageType::depth}},
    {"image2d_msaa_t", {2, ImageType::multisampled}},
    {"image2d_array_msaa_t", {2, ImageType::array | ImageType::multisampled}},
    {"image2d_msaa_depth_t", {2, ImageType::multisampled | ImageType::depth}},
    {"image2d_array_msaa_depth_t",
     {2, ImageType::array | ImageType::multisampled | ImageType::depth}},
    {"image3d_t", {3}},
};

/// Returns nothing for any other name, including that of a typedef.
constexpr std::optional<ImageType> image_type_named(std::string_view name) {
    for (const auto &[spelling, type] : image_types)
        if (spelling == name)
            return type;
    return std::nullopt;
}

/// Empty for a type that OpenCL C lacks.
constexpr std::string_view name_of_image_type(ImageType wanted) {
    for (const auto &[spelling, type] : image_types)
        if (type == wanted)
            return spelling;
    return {};
}

/// From the like-named operands of SPIR-V's OpTypeImage.
constexpr ImageType image_type_in_spirv(uint32_t dim, uint32_t depth, uint32_t arrayed,
                                        uint32_t multisampled) {
    constexpr uint32_t dim_3d = 2, dim_buffer = 5;
    return {static_cast<uint8_t>(dim <= dim_3d ? dim + 1 : dim == dim_buffer),
            static_cast<uint8_t>((dim == dim_buffer ? ImageType::buffer : 0) |
                                 (depth == 1 ? ImageType::depth : 0) |
                                 (arrayed == 1 ? ImageType::array : 0) |
                                 (multisampled == 1 ? ImageType::multisampled : 0))};
}

} // namespace pinion
