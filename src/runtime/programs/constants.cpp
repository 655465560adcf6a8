#include "runtime/programs/constants.h"

#include "formats/bytes.h"
#include "formats/property.h"

namespace pinion::runtime {
namespace {

constexpr uint32_t padding_id = UINT32_MAX;
constexpr size_t max_blob_size = 16 << 20;

ConstantLayout::Constant read_constant(const Descriptor::Property &property, size_t offset) {
    using Leaf = ConstantLayout::Leaf;
    const std::string_view leaves = payload_of(property);
    if (property.Type != PI_PROPERTY_TYPE_BYTE_ARRAY || leaves.empty() ||
        leaves.size() % sizeof(Leaf) != 0)
        fail(PI_ERROR_INVALID_VALUE, "constant '{}' is not described by triples of 32-bit numbers",
             property.Name);
    ConstantLayout::Constant constant{offset, 0, {}};
    for (size_t at = 0; at < leaves.size(); at += sizeof(Leaf)) {
        const auto leaf = read_at<Leaf>(leaves, at);
        if (leaf.offset < constant.size || offset + leaf.offset + leaf.size > max_blob_size)
            fail(PI_ERROR_INVALID_VALUE,
                 "constant '{}' has {} bytes at offset {}, which overlap others or pass the limit "
                 "of {}",
                 property.Name, leaf.size, leaf.offset, max_blob_size);
        constant.size = size_t{leaf.offset} + leaf.size;
        if (leaf.id != padding_id)
            constant.leaves.push_back(leaf);
    }
    return constant;
}

} // namespace

ConstantLayout ConstantLayout::of(const Descriptor &descriptor) {
    ConstantLayout layout;
    size_t size = 0;
    for (const auto &property : descriptor.properties(__SYCL_PI_PROPERTY_SET_SPEC_CONST_MAP)) {
        const auto [entry, is_new] =
            layout.by_name.emplace(property.Name, read_constant(property, size));
        if (!is_new)
            fail(PI_ERROR_INVALID_VALUE, "constant '{}' is described twice", property.Name);
        size += entry->second.size;
    }
    const auto defaults =
        descriptor.properties(__SYCL_PI_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP);
    layout.has_defaults = !defaults.empty() && size != 0;
    layout.defaults =
        layout.has_defaults ? std::string(payload_of(defaults.front())) : std::string(size, '\0');
    if (layout.defaults.size() != size)
        fail(PI_ERROR_INVALID_VALUE, "the constants take {} bytes, but their defaults {}", size,
             layout.defaults.size());
    return layout;
}

ConstantLayout ConstantLayout::of(const spirv::Module &module) {
    ConstantLayout layout{.has_defaults = true};
    for (const auto &[id, name, value] : module.constants()) {
        const Constant constant{
            layout.defaults.size(), value.size(), {{id, 0, static_cast<uint32_t>(value.size())}}};
        layout.by_name.insert_or_assign(std::to_string(id), constant);
        if (!name.empty())
            layout.by_name.emplace(name, constant);
        layout.defaults += value;
    }
    return layout;
}

void ConstantValues::check_size(std::string_view name, size_t size) const {
    if (size != find(name).size)
        fail(PI_ERROR_INVALID_VALUE, "constant '{}' has {} bytes, not {}", name, find(name).size,
             size);
}

void ConstantValues::set(std::string_view name, std::string_view value) {
    const ConstantLayout::Constant &constant = find(name);
    set_.emplace(constant.offset, &constant);
    for (const ConstantLayout::Leaf &leaf : constant.leaves)
        value.copy(&blob_[constant.offset + leaf.offset], leaf.size, leaf.offset);
}

void ConstantValues::get(std::string_view name, char *value) const {
    const ConstantLayout::Constant &constant = find(name);
    for (const ConstantLayout::Leaf &leaf : constant.leaves)
        blob_.copy(value + leaf.offset, leaf.size, constant.offset + leaf.offset);
}

// A value that equals its default is left out, so that setting it does not cause another build.
std::map<uint32_t, std::string_view> ConstantValues::changes() const {
    std::map<uint32_t, std::string_view> changes;
    for (const auto &[offset, constant] : set_) {
        for (const ConstantLayout::Leaf &leaf : constant->leaves) {
            const size_t at = offset + leaf.offset;
            const std::string_view value = std::string_view(blob_).substr(at, leaf.size);
            if (!layout_->has_defaults || layout_->defaults.compare(at, leaf.size, value) != 0)
                changes.emplace(leaf.id, value);
        }
    }
    return changes;
}

} // namespace pinion::runtime
