#include "runtime/programs/descriptor.h"

#include "formats/code_size.h"
#include "formats/property.h"

namespace pinion::runtime {
namespace {

constexpr size_t max_list_size = size_t{1} << 20;

template <class T>
std::span<T> checked_range(T *begin, T *end, const char *what, size_t limit = max_list_size) {
    if (end < begin || (!begin && end))
        fail(PI_ERROR_INVALID_VALUE, "the image's {} end before they begin, or begin at null",
             what);
    if (static_cast<size_t>(end - begin) > limit)
        fail(PI_ERROR_INVALID_VALUE, "the image has {} {}, over the limit of {}", end - begin, what,
             limit);
    return {begin, end};
}

const char *checked_name(const char *name, const char *what) {
    if (!name)
        fail(PI_ERROR_INVALID_VALUE, "the image has {} with no name", what);
    return name;
}

} // namespace

Descriptor::Descriptor(const pi_device_binary_struct &original) {
    // Versions 1 and 2 are the same layout: DPC++'s header says 1, and its compiler writes 2.
    if (original.Version < 1 || original.Version > 2 ||
        original.Kind != PI_DEVICE_BINARY_OFFLOAD_KIND_SYCL)
        fail(PI_ERROR_INVALID_VALUE,
             "the image has version {} and kind {}, but must have version 1 or 2 and kind {}",
             original.Version, original.Kind, PI_DEVICE_BINARY_OFFLOAD_KIND_SYCL);
    if (original.Format > PI_DEVICE_BINARY_TYPE_LLVMIR_BITCODE)
        fail(PI_ERROR_INVALID_VALUE, "the image has the unknown format {}", original.Format);
    const auto code =
        checked_range(original.BinaryStart, original.BinaryEnd, "bytes of code", max_code_size);
    if (code.empty())
        fail(PI_ERROR_INVALID_VALUE, "the image has no code");
    for (const auto &entry : checked_range(original.EntriesBegin, original.EntriesEnd, "entries"))
        entries_.push_back({nullptr, keep(checked_name(entry.name, "an entry"))});
    for (const auto &set :
         checked_range(original.PropertySetsBegin, original.PropertySetsEnd, "property sets"))
        copy_set(set);

    const auto *start = reinterpret_cast<const unsigned char *>(
        keep({reinterpret_cast<const char *>(code.data()), code.size()}));
    copy_ = {
        .Version = original.Version,
        .Kind = original.Kind,
        .Format = original.Format,
        .DeviceTargetSpec = keep(checked_name(original.DeviceTargetSpec, "a target")),
        .CompileOptions = keep_text(original.CompileOptions),
        .LinkOptions = keep_text(original.LinkOptions),
        .BinaryStart = start,
        .BinaryEnd = start + code.size(),
        .EntriesBegin = entries_.data(),
        .EntriesEnd = entries_.data() + entries_.size(),
        .PropertySetsBegin = sets_.data(),
        .PropertySetsEnd = sets_.data() + sets_.size(),
    };
}

char *Descriptor::keep(std::string_view bytes) {
    return bytes_.emplace_back(bytes).data();
}

void Descriptor::copy_set(const _pi_device_binary_property_set_struct &set) {
    std::vector<Property> &copies = properties_.emplace_back();
    for (Property property : checked_range(set.PropertiesBegin, set.PropertiesEnd, "properties")) {
        property.Name = keep(checked_name(property.Name, "a property"));
        payload_of(property);
        const bool has_bytes = property.Type == PI_PROPERTY_TYPE_BYTE_ARRAY ||
                               property.Type == PI_PROPERTY_TYPE_STRING;
        property.ValAddr =
            has_bytes ? keep({static_cast<const char *>(property.ValAddr), property.ValSize})
                      : nullptr;
        copies.push_back(property);
    }
    sets_.push_back({keep(checked_name(set.Name, "a property set")), copies.data(),
                     copies.data() + copies.size()});
}

std::string_view Descriptor::code() const {
    return {reinterpret_cast<const char *>(copy_.BinaryStart),
            reinterpret_cast<const char *>(copy_.BinaryEnd)};
}

std::span<const Descriptor::Property> Descriptor::properties(std::string_view set) const {
    for (const auto &candidate : sets_)
        if (candidate.Name == set)
            return {candidate.PropertiesBegin, candidate.PropertiesEnd};
    return {};
}

} // namespace pinion::runtime
