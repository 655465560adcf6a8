// Parses the JSON, CBOR or MessagePack in a binary. Unlike the library's own parser, it survives
// deep nesting and running out of memory.
#pragma once

#include <nlohmann/json.hpp>

namespace pinion {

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

} // namespace pinion
