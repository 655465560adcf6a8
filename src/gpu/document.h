// The JSON or MessagePack in a binary, read so that neither bad input nor a want of memory is
// fatal.
#pragma once

#include <nlohmann/json.hpp>

namespace pinion::gpu {

class Document {
public:
    /// Throws PI_ERROR_INVALID_BINARY, also past 32 levels of nesting.
    Document(std::string_view bytes, nlohmann::json::input_format_t format);
    Document(const Document &) = delete;
    ~Document();

    const nlohmann::json &root() const { return root_; }

private:
    Document() = default;

    nlohmann::json root_;
};

} // namespace pinion::gpu
