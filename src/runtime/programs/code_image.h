// A registered image: code in one form, and what its properties say. It never changes.
#pragma once

#include "runtime/programs/constants.h"

#include <pinion/registry.h>

#include <memory>
#include <optional>

namespace pinion::runtime {

/// Code that comes with no descriptor.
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
    /// These throw PI_ERROR_INVALID_VALUE or PI_ERROR_INVALID_BINARY for malformed input.
    static std::shared_ptr<const CodeImage>
    from_descriptor(const pi_device_binary_struct &descriptor);
    /// A pack gives several.
    static CodeImages from_code(const PlainCode &code);
    /// A file whose name ends in .cl is source.
    static CodeImages from_file(const std::string &path);

    const pinion_image_info &info() const { return info_; }
    const Descriptor &descriptor() const { return descriptor_; }
    pinion_image_form form() const { return info_.form; }
    /// Of the code alone.
    const std::string &digest() const { return digest_; }
    /// Differs for every image of the process.
    uint64_t serial() const { return serial_; }

    const std::vector<std::string> &kernels() const { return kernels_; }
    bool is_library() const { return is_library_; }
    /// Whether it may have kernels that `kernels` does not list.
    bool is_unlisted() const {
        return kernels_.empty() && !is_library_ && !has_only_service_kernels_;
    }
    bool is_from_dpcpp() const { return !is_plain_; }
    /// DPC++ may add a copy of an image in which the constants cannot be set.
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

    // What `info_` points at.
    std::vector<const char *> kernel_names_;
    std::vector<const char *> exports_;
    std::vector<pinion_constant_info> constant_infos_;
    pinion_image_info info_{};
};

} // namespace pinion::runtime
