// Specialization constants: where an image keeps them, and the values that a bundle gives them.
#pragma once

#include "runtime/programs/descriptor.h"
#include "support/spirv.h"

#include <map>
#include <set>

namespace pinion::runtime {

/// All constants lie end to end in one blob, which is also what a native image reads.
struct ConstantLayout {
    /// One scalar, with an ID of its own in SPIR-V.
    struct Leaf {
        uint32_t id;
        uint32_t offset; // within the constant
        uint32_t size;
    };
    struct Constant {
        size_t offset; // within the blob
        size_t size;   // padding included
        std::vector<Leaf> leaves;
    };

    /// From DPC++'s properties. Throws PI_ERROR_INVALID_VALUE if they do not add up.
    static ConstantLayout of(const Descriptor &descriptor);
    static ConstantLayout of(const spirv::Module &module);

    std::map<std::string, Constant, std::less<>> by_name;
    std::string defaults; // zeros where the image states none
    bool has_defaults = false;
};

class ConstantValues {
public:
    explicit ConstantValues(const ConstantLayout &layout)
        : layout_(&layout), blob_(layout.defaults) {}

    bool has(std::string_view name) const { return layout_->by_name.contains(name); }
    bool is_set(std::string_view name) const { return set_.contains(find(name).offset); }
    /// Throws unless the constant, which it has, is of that size.
    void check_size(std::string_view name, size_t size) const;
    // These two never touch padding.
    void set(std::string_view name, std::string_view value);
    void get(std::string_view name, char *value) const;

    const std::string &blob() const { return blob_; }
    /// The leaves that SPIR-V must be told about, by ID.
    std::map<uint32_t, std::string_view> changes() const;

private:
    const ConstantLayout::Constant &find(std::string_view name) const {
        return layout_->by_name.find(name)->second;
    }

    const ConstantLayout *layout_;
    std::string blob_;
    std::map<size_t, const ConstantLayout::Constant *> set_; // by offset, as one may have two names
};

} // namespace pinion::runtime
