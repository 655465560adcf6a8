// Specialization constants: where an image keeps them, and the values that a bundle gives them.
#pragma once

#include "formats/spirv.h"
#include "runtime/programs/descriptor.h"

#include <map>
#include <set>

namespace pinion::runtime {

/// An image's constants lie end to end in one blob. SPIR-V is compiled with their values, but a
/// native image from DPC++ reads the blob at run time, as a kernel argument.
struct ConstantLayout {
    /// A scalar member of a constant. SPIR-V has an ID for each scalar, not for a whole struct.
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

    /// Reads DPC++'s property sets. Throws PI_ERROR_INVALID_VALUE if they are inconsistent.
    static ConstantLayout of(const Descriptor &descriptor);
    static ConstantLayout of(const spirv::Module &module);

    std::map<std::string, Constant, std::less<>> by_name;
    std::string defaults; // zeros where the image states none
    bool has_defaults = false;
};

/// The values of one image's constants. The layout must outlive them, and every name that is passed
/// in must be one that `has` accepts.
class ConstantValues {
public:
    explicit ConstantValues(const ConstantLayout &layout)
        : layout_(&layout), blob_(layout.defaults) {}

    bool has(std::string_view name) const { return layout_->by_name.contains(name); }
    bool is_set(std::string_view name) const { return set_.contains(find(name).offset); }
    /// Throws unless the constant has `size` bytes.
    void check_size(std::string_view name, size_t size) const;
    // `set` and `get` copy the leaves, and leave a struct's padding alone.
    void set(std::string_view name, std::string_view value);
    void get(std::string_view name, char *value) const;

    const std::string &blob() const { return blob_; }
    /// The leaves whose values differ from the image's defaults, by SPIR-V ID.
    std::map<uint32_t, std::string_view> changes() const;

private:
    const ConstantLayout::Constant &find(std::string_view name) const {
        return layout_->by_name.find(name)->second;
    }

    const ConstantLayout *layout_;
    std::string blob_;
    // The constants that have been set. The key is the offset, since a constant may have two names.
    std::map<size_t, const ConstantLayout::Constant *> set_;
};

} // namespace pinion::runtime
