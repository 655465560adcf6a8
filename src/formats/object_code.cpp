#include "formats/object_code.h"

#include "formats/checksum.h"
#include "formats/fields.h"

namespace pinion {
namespace {

constexpr std::string_view object_magic = "pinion-object ";
constexpr std::string_view header = "pinion-object 1\n";

} // namespace

std::string ObjectCode::serialized() const {
    std::string bytes = std::string(header) + fields({producer, code});
    append_checksum(bytes);
    return bytes;
}

bool is_object_code(std::string_view bytes) {
    return bytes.starts_with(object_magic);
}

bool is_library(std::string_view bytes) {
    return bytes.starts_with(ObjectCode{ObjectCode::library, ""}.serialized());
}

std::vector<std::string_view> read_objects(std::string_view bytes, std::string_view producer) {
    std::vector<std::string_view> codes;
    while (!bytes.empty()) {
        if (!bytes.starts_with(header))
            fail(PI_ERROR_INVALID_BINARY, "the object is not of format version 1");
        std::string_view rest = bytes.substr(header.size());
        const ObjectCode object{take_field(rest), take_field(rest)};
        const size_t size = bytes.size() - rest.size() + checksum_size;
        if (!verify_checksum(range_of(bytes, 0, size)))
            fail(PI_ERROR_INVALID_BINARY, "the object is damaged: it has no checksum");
        if (object.producer == producer)
            codes.push_back(object.code);
        else if (object.producer != ObjectCode::library)
            fail(PI_ERROR_INVALID_BINARY, "the object is for '{}', but this device links with '{}'",
                 object.producer, producer);
        bytes.remove_prefix(size);
    }
    return codes;
}

} // namespace pinion
