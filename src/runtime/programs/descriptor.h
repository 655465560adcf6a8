// A checked, deep copy of the struct by which DPC++ describes a code image. The library that embeds
// the original may be unloaded.
#pragma once

#include <pinion/pi.h>

#include <deque>
#include <span>
#include <string>
#include <vector>

namespace pinion::runtime {

class Descriptor {
public:
    using Property = _pi_device_binary_property_struct;

    /// Throws PI_ERROR_INVALID_VALUE, naming the field.
    explicit Descriptor(const pi_device_binary_struct &original);
    Descriptor(const Descriptor &) = delete;

    /// The copy, in which no string is null.
    const pi_device_binary_struct &get() const { return copy_; }
    std::string_view code() const;
    std::span<const _pi_offload_entry_struct> entries() const { return entries_; }
    /// The properties in the first set of that name. Empty if there is no such set.
    std::span<const Property> properties(std::string_view set) const;

private:
    char *keep(std::string_view bytes);
    char *keep_text(const char *text) { return keep(text ? text : ""); }
    void copy_set(const _pi_device_binary_property_set_struct &set);

    pi_device_binary_struct copy_{};
    std::deque<std::string> bytes_;
    std::vector<_pi_offload_entry_struct> entries_;
    std::deque<std::vector<Property>> properties_;
    std::vector<_pi_device_binary_property_set_struct> sets_;
};

} // namespace pinion::runtime
