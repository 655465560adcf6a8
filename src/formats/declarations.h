// What a program's source says beyond what a launch needs. Every target's binary holds it as the
// same text, which docs/formats.md describes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pinion {

/// A parameter as its source declared it.
struct Declaration {
    enum class Access : uint8_t { none, read_only, write_only, read_write };

    std::string type_name;        // such as "my_typedef*", with no qualifier
    Access access = Access::none; // of an image
    // Only a pointer has these. Two describe what it points to, and `restrict` the pointer itself.
    bool is_const = false;
    bool is_restrict = false;
    bool is_volatile = false;

    /// Takes words of OpenCL C, such as "const restrict" or "read_only", and passes over others.
    void add_qualifiers(std::string_view words);
};

struct Declarations {
    /// Where a program for the emulator keeps the text.
    static constexpr const char *section = ".pinion.declarations";

    /// Empty for a kernel from SPIR-V.
    struct Kernel {
        std::string attributes;
        std::vector<Declaration> parameters;
    };

    std::vector<Kernel> kernels; // in the binary's order
    uint64_t variables_size = 0; // in global memory

    /// A program runs without its declarations, so empty text and text of a later version give
    /// none. Throws PI_ERROR_INVALID_BINARY for malformed text.
    static Declarations read(std::string_view text);
    std::string serialized() const;
};

} // namespace pinion
