// Code that is compiled but not linked. Several such objects, end to end, are linked as one input.
#pragma once

#include <string>
#include <vector>

namespace pinion {

struct ObjectCode {
    /// The values of `producer`. Only the tool that produced an object can link it.
    static constexpr std::string_view bitcode = "pinion-cc", opencl = "opencl";
    /// The `producer` of the empty object that marks the start of a library.
    static constexpr std::string_view library = "library";

    std::string_view producer;
    std::string_view code;

    std::string serialized() const;
};

bool is_object_code(std::string_view bytes);
bool is_library(std::string_view bytes);
/// The code of each object. Throws PI_ERROR_INVALID_BINARY for an object that is damaged, or that
/// has another producer.
std::vector<std::string_view> read_objects(std::string_view bytes, std::string_view producer);

} // namespace pinion
