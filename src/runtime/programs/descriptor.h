// DPC++'s descriptor of an image, checked and copied, so that it outlives whoever embedded it.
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

    /// No string of it is null.
    const pi_device_binary_struct &get() const { return copy_; }
    std::string_view code() const;
    std::span<const _pi_offload_entry_struct> entries() const { return entries_; }
    /// Of the first set of that name.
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
