// A code image: OpenCL C, SPIR-V or a native binary, with its metadata. It is immutable, so any
// threads may share it. The public headers call it an image.
#pragma once

#include "runtime/programs/constants.h"

#include <pinion/registry.h>

#include <memory>
#include <optional>

namespace pinion::runtime {

/// Code that does not come from DPC++, and so has no descriptor.
struct PlainCode {
    std::string_view bytes;
    bool is_source = false;
    std::string target; // empty if it is not known
    std::string compile_options;
    std::string link_options;
    std::vector<std::string> kernels;
    bool is_library = false;
};

class CodeImage;
using CodeImages = std::vector<std::shared_ptr<const CodeImage>>;

class CodeImage {
public:
    /// The three factories throw PI_ERROR_INVALID_VALUE or PI_ERROR_INVALID_BINARY for malformed
    /// input.
    static std::shared_ptr<const CodeImage>
    from_descriptor(const pi_device_binary_struct &descriptor);
    /// A pack gives an image for each of its members, and any other code gives one.
    static CodeImages from_code(const PlainCode &code);
    /// A file whose name ends in .cl is source.
    static CodeImages from_file(const std::string &path);

    const pinion_image_info &info() const { return info_; }
    const Descriptor &descriptor() const { return descriptor_; }
    pinion_image_form form() const { return info_.form; }
    /// A hash of the code, without its options or properties.
    const std::string &digest() const { return digest_; }
    /// A number that no other image of the process has, for the keys of caches.
    uint64_t serial() const { return serial_; }

    const std::vector<std::string> &kernels() const { return kernels_; }
    bool is_library() const { return is_library_; }
    /// Whether the image's kernels are unknown until it is built, as for source with no list.
    bool is_unlisted() const {
        return kernels_.empty() && !is_library_ && !has_only_service_kernels_;
    }
    bool is_from_dpcpp() const { return !is_plain_; }
    /// Whether this is DPC++'s extra copy of an image, with its constants fixed at their defaults.
    bool has_constants_folded() const { return has_constants_folded_; }
    const ConstantLayout &constants() const { return constants_; }
    bool uses_assert(const std::string &kernel) const { return asserting_.contains(kernel); }
    /// For each declared argument, whether the compiler dropped it. Empty if it dropped none.
    std::vector<bool> eliminated_arguments(const std::string &kernel) const;

    /// Writes the code to a file in the folder.
    void dump(const std::string &folder) const;

private:
    CodeImage(const pi_device_binary_struct &descriptor, const PlainCode *plain);
    static std::shared_ptr<const CodeImage> from_single(const PlainCode &code);
    void read_properties();
    void list_kernels(const std::optional<spirv::Module> &module);

    Descriptor descriptor_;
    std::string digest_;
    uint64_t serial_;
    bool is_plain_;
    bool is_library_ = false;
    bool has_only_service_kernels_ = false;
    bool has_constants_folded_ = false;
    std::vector<std::string> kernels_;
    ConstantLayout constants_;
    std::set<std::string> asserting_;
    std::map<std::string, std::vector<bool>> eliminated_;

    // The arrays that `info_` points to.
    std::vector<const char *> kernel_names_;
    std::vector<const char *> exports_;
    std::vector<pinion_constant_info> constant_infos_;
    pinion_image_info info_{};
};

} // namespace pinion::runtime
