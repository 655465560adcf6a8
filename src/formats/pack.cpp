#include "formats/pack.h"

#include "formats/checksum.h"
#include "formats/fields.h"

namespace pinion {
namespace {

constexpr std::string_view pack_magic = "pinion-pack ";
constexpr std::string_view version = "1";

} // namespace

bool Pack::is_pack(std::string_view bytes) {
    return bytes.starts_with(pack_magic);
}

Pack Pack::read(std::string_view bytes) {
    const std::string_view line = bytes.substr(0, std::min<size_t>(bytes.find('\n'), 20));
    if (line.substr(pack_magic.size()) != version)
        fail(PI_ERROR_INVALID_BINARY, "the pack has format version {:?}, but this library reads {}",
             line.substr(pack_magic.size()), version);
    const std::optional<std::string_view> contents = verify_checksum(bytes);
    if (!contents || contents->size() <= line.size())
        fail(PI_ERROR_INVALID_BINARY, "the pack is cut short: it has no checksum");
    std::string_view rest = contents->substr(line.size() + 1);
    Pack pack;
    for (std::string_view names = take_field(rest); !names.empty();)
        pack.kernels.emplace_back(take_field(names));
    const auto take = [&] { return std::string(take_field(rest)); };
    while (!rest.empty())
        pack.members.push_back({take(), take(), take()});
    return pack;
}

std::string Pack::serialized() const {
    std::string names;
    for (const std::string &kernel : kernels)
        append_field(names, kernel);
    std::string bytes = format("{}{}\n", pack_magic, version) + fields({names});
    for (const Member &member : members)
        bytes += fields({member.target, member.options, member.code});
    append_checksum(bytes);
    return bytes;
}

} // namespace pinion
