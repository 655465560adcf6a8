#include "runtime/programs/code_image.h"

#include "formats/bytes.h"
#include "formats/checksum.h"
#include "formats/code_size.h"
#include "formats/pack.h"
#include "formats/property.h"
#include "formats/source_text.h"
#include "support/file.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>

namespace pinion::runtime {
namespace {

uint32_t number_in(const Descriptor::Property &property) {
    if (property.Type != PI_PROPERTY_TYPE_UINT32)
        fail(PI_ERROR_INVALID_VALUE, "property '{}' has type {}, but must be a number",
             property.Name, property.Type);
    return static_cast<uint32_t>(property.ValSize);
}

std::vector<bool> mask_in(const Descriptor::Property &property) {
    const std::string_view bytes = payload_of(property);
    if (property.Type != PI_PROPERTY_TYPE_BYTE_ARRAY)
        fail(PI_ERROR_INVALID_VALUE, "the mask of kernel '{}' is not an array", property.Name);
    const auto count =
        read_at<uint64_t>({static_cast<const char *>(property.ValAddr), property.ValSize}, 0);
    if (count > 8 * bytes.size())
        fail(PI_ERROR_INVALID_VALUE,
             "the mask of kernel '{}' is for {} arguments, but has {} bytes", property.Name, count,
             bytes.size());
    std::vector<bool> mask(count);
    for (size_t i = 0; i < count; ++i)
        mask[i] = bytes[i / 8] >> i % 8 & 1;
    return mask;
}

uint64_t next_serial() {
    static std::atomic<uint64_t> last;
    return ++last;
}

} // namespace

CodeImage::CodeImage(const pi_device_binary_struct &descriptor, const PlainCode *plain)
    : descriptor_(descriptor), digest_(digest_of(descriptor_.code())), serial_(next_serial()),
      is_plain_(plain), is_library_(plain && plain->is_library),
      constants_(ConstantLayout::of(descriptor_)) {
    const bool is_spirv =
        descriptor.Format == PI_DEVICE_BINARY_TYPE_SPIRV ||
        (descriptor.Format == PI_DEVICE_BINARY_TYPE_NONE && spirv::is_module(descriptor_.code()));
    info_.form = plain && plain->is_source ? PINION_IMAGE_SOURCE
                 : is_spirv                ? PINION_IMAGE_SPIRV
                                           : PINION_IMAGE_NATIVE;
    read_properties();
    std::optional<spirv::Module> module;
    if (form() == PINION_IMAGE_SPIRV && (plain || descriptor_.entries().empty()))
        module.emplace(descriptor_.code());
    if (module && plain)
        constants_ = ConstantLayout::of(*module);
    list_kernels(module);

    for (const std::string &kernel : kernels_)
        kernel_names_.push_back(kernel.c_str());
    for (const auto &[name, constant] : constants_.by_name)
        constant_infos_.push_back({name.c_str(), constant.size});
    info_.descriptor = &descriptor_.get();
    info_.kernel_count = kernel_names_.size();
    info_.kernels = kernel_names_.data();
    info_.export_count = exports_.size();
    info_.exports = exports_.data();
    info_.constant_count = constant_infos_.size();
    info_.constants = constant_infos_.data();
}

void CodeImage::read_properties() {
    for (const auto &property :
         descriptor_.properties(__SYCL_PI_PROPERTY_SET_KERNEL_PARAM_OPT_INFO))
        eliminated_.emplace(property.Name, mask_in(property));
    for (const auto &property : descriptor_.properties(__SYCL_PI_PROPERTY_SET_SYCL_ASSERT_USED))
        asserting_.emplace(property.Name);
    for (const auto &property :
         descriptor_.properties(__SYCL_PI_PROPERTY_SET_SYCL_EXPORTED_SYMBOLS))
        exports_.push_back(property.Name);
    for (const auto &property : descriptor_.properties(__SYCL_PI_PROPERTY_SET_DEVICELIB_REQ_MASK))
        info_.device_libraries |= number_in(property);
    for (const auto &property : descriptor_.properties(__SYCL_PI_PROPERTY_SET_SYCL_MISC_PROP))
        if (std::string_view(property.Name) == "specConstsReplacedWithDefault")
            has_constants_folded_ = number_in(property) != 0;
}

// DPC++'s entries also name exported functions and its runtime's own service kernels. Neither
// counts as a kernel here.
void CodeImage::list_kernels(const std::optional<spirv::Module> &module) {
    const std::set<std::string_view> exports(exports_.begin(), exports_.end());
    if (module)
        kernels_ = module->kernel_names();
    else
        for (const _pi_offload_entry_struct &entry : descriptor_.entries())
            kernels_.emplace_back(entry.name);
    std::erase_if(kernels_, [&](const std::string &name) { return exports.contains(name); });
    is_library_ |= kernels_.empty() && (module || !exports.empty());
    has_only_service_kernels_ = !kernels_.empty();
    std::erase_if(kernels_, [](const std::string &name) {
        return name.find("__sycl_service_kernel__") != std::string::npos;
    });
    has_only_service_kernels_ &= kernels_.empty();
}

std::shared_ptr<const CodeImage>
CodeImage::from_descriptor(const pi_device_binary_struct &descriptor) {
    return std::shared_ptr<const CodeImage>(new CodeImage(descriptor, nullptr));
}

std::shared_ptr<const CodeImage> CodeImage::from_single(const PlainCode &code) {
    std::vector<_pi_offload_entry_struct> entries;
    for (const std::string &name : code.kernels)
        entries.push_back({nullptr, const_cast<char *>(name.c_str())});
    const auto *start = reinterpret_cast<const unsigned char *>(code.bytes.data());
    const pi_device_binary_struct descriptor{
        .Version = PI_DEVICE_BINARY_VERSION,
        .Kind = PI_DEVICE_BINARY_OFFLOAD_KIND_SYCL,
        .DeviceTargetSpec = code.is_source                 ? Pack::source_target.data()
                            : spirv::is_module(code.bytes) ? __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64
                            : code.target.empty()          ? __SYCL_PI_DEVICE_BINARY_TARGET_UNKNOWN
                                                           : code.target.c_str(),
        .CompileOptions = code.compile_options.c_str(),
        .LinkOptions = code.link_options.c_str(),
        .BinaryStart = start,
        .BinaryEnd = start + code.bytes.size(),
        .EntriesBegin = entries.data(),
        .EntriesEnd = entries.data() + entries.size(),
    };
    return std::shared_ptr<const CodeImage>(new CodeImage(descriptor, &code));
}

CodeImages CodeImage::from_code(const PlainCode &code) {
    check_code_size(code.bytes.size());
    if (!code.is_source)
        check_is_not_source(code.bytes);
    if (code.is_source || !Pack::is_pack(code.bytes))
        return {from_single(code)};
    const Pack pack = Pack::read(code.bytes);
    CodeImages images;
    for (const Pack::Member &member : pack.members)
        images.push_back(from_single({
            .bytes = member.code,
            .is_source = member.target == Pack::source_target && !spirv::is_module(member.code),
            .target = member.target,
            .compile_options = format("{} {}", member.options, code.compile_options),
            .link_options = code.link_options,
            .kernels = pack.kernels,
            .is_library = pack.kernels.empty(),
        }));
    return images;
}

CodeImages CodeImage::from_file(const std::string &path) {
    return from_code({File::open(path).contents(max_code_size), path.ends_with(".cl")});
}

std::vector<bool> CodeImage::eliminated_arguments(const std::string &kernel) const {
    const auto found = eliminated_.find(kernel);
    return found == eliminated_.end() ? std::vector<bool>() : found->second;
}

void CodeImage::dump(const std::string &folder) const {
    std::string target = descriptor_.get().DeviceTargetSpec;
    std::erase_if(target, [](unsigned char c) { return !std::isalnum(c) && c != '_' && c != '-'; });
    const std::string path = format("{}/{}-{}.{}", folder, target, digest_.substr(0, 16),
                                    std::array{"cl", "spv", "bin"}.at(form()));
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    if (!(std::ofstream(path, std::ios::binary) << descriptor_.code() << std::flush))
        fail(PI_ERROR_OUT_OF_RESOURCES, "cannot write {}: {}", path, errno_text(errno));
}

} // namespace pinion::runtime
