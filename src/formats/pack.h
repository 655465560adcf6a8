// One source's builds for several targets, in one file. docs/formats.md has the layout.
#pragma once

#include <string>
#include <vector>

namespace pinion {

struct Pack {
    /// The target of a member that is the input itself.
    static constexpr std::string_view source_target = "source";

    struct Member {
        std::string target;
        std::string options; // to build it with
        std::string code;
    };

    std::vector<std::string> kernels;
    std::vector<Member> members;

    static bool is_pack(std::string_view bytes);
    /// Throws PI_ERROR_INVALID_BINARY.
    static Pack read(std::string_view bytes);
    std::string serialized() const;
};

} // namespace pinion
