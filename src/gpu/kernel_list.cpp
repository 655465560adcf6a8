#include "gpu/kernel_list.h"

#include "formats/document.h"

#include <pinion/gpu_kernel.h>

#include <algorithm>

namespace pinion::gpu {
namespace {

KernelEntry entry_of(const nlohmann::json &kernel) {
    KernelEntry entry{.required_local_size = kernel.at("required_local_size"),
                      .requires_sub_group_size = kernel.value("requires_sub_group_size", false),
                      .takes_grid = true,
                      .ignores_groups = kernel.at("ignores_groups"),
                      .dimensions = kernel.value("dimensions", size_t{3}),
                      .dynamic_local_size = kernel.at("dynamic_local_size")};
    for (const nlohmann::json &parameter : kernel.at("parameters")) {
        const unsigned kind = parameter.at("kind");
        if (kind > PINION_PARAMETER_SAMPLER)
            fail(PI_ERROR_INVALID_BINARY, "the manifest has a parameter of kind {}", kind);
        entry.parameters.push_back({parameter.at("name"), parameter.at("type"),
                                    static_cast<pinion_parameter_kind>(kind),
                                    parameter.at("size")});
    }
    entry.linear_images = kernel.value("linear_images", entry.linear_images);
    for (const size_t index : entry.linear_images)
        if (index >= entry.parameters.size() ||
            entry.parameters[index].kind != PINION_PARAMETER_IMAGE)
            fail(PI_ERROR_INVALID_BINARY, "the manifest takes parameter {} for an image", index);
    return entry;
}

// One to three 32-bit numbers.
core::Size3 sizes_in(const std::string &name, const std::string &bytes) {
    std::array<uint32_t, 3> sizes{1, 1, 1};
    if (!bytes.empty() && bytes.size() <= sizeof sizes && bytes.size() % sizeof sizes[0] == 0) {
        std::memcpy(sizes.data(), bytes.data(), bytes.size());
        if (std::ranges::min(sizes) != 0)
            return {sizes[0], sizes[1], sizes[2]};
    }
    fail(PI_ERROR_INVALID_BINARY, "metadata '{}' is not one to three sizes", name);
}

void fold_offset_clones(KernelList &kernels) {
    constexpr size_t offset_size = 3 * sizeof(uint32_t);
    for (auto &[name, entry] : kernels) {
        const auto clone = kernels.find(name + "_with_offset");
        if (entry.takes_grid || clone == kernels.end())
            continue;
        const core::Signature &parameters = clone->second.parameters;
        if (parameters.size() == entry.parameters.size() + 1 &&
            parameters.back().size == offset_size)
            entry.offset_clone = kernels.extract(clone).key();
    }
}

} // namespace

Manifest read_manifest(std::string_view text) try {
    const Document document(text, nlohmann::json::input_format_t::json);
    const nlohmann::json &manifest = document.root();
    if (const int version = manifest.at("version");
        version < PINION_GPU_ABI_VERSION || version > PINION_GPU_LATEST_ABI_VERSION)
        fail(PI_ERROR_INVALID_BINARY,
             "the program has format version {}, but this plugin reads {} to {}", version,
             PINION_GPU_ABI_VERSION, PINION_GPU_LATEST_ABI_VERSION);
    const Declarations declarations = Declarations::read(manifest.value("declarations", ""));
    Manifest read{.variables_size = declarations.variables_size};
    for (size_t index = 0; const nlohmann::json &kernel : manifest.at("kernels")) {
        KernelEntry entry = entry_of(kernel);
        entry.attributes = core::declare(entry.parameters, declarations, index++);
        read.kernels.emplace(kernel.at("name"), std::move(entry));
    }
    read.symbols = manifest.value("symbols", read.symbols);
    return read;
} catch (const nlohmann::json::exception &error) {
    fail(PI_ERROR_INVALID_BINARY, "the program's manifest is malformed: {}", error.what());
}

void apply_dpcpp_conventions(KernelList &kernels, const core::Metadata &metadata) {
    fold_offset_clones(kernels);
    for (const auto &[name, bytes] : metadata) {
        const size_t at = std::min(name.rfind('@'), name.size());
        const auto kernel = kernels.find(name.substr(0, at));
        if (kernel == kernels.end())
            continue;
        KernelEntry &entry = kernel->second;
        const std::string tag = name.substr(at);
        if (tag == __SYCL_PI_PROGRAM_METADATA_TAG_REQD_WORK_GROUP_SIZE)
            entry.required_local_size = sizes_in(name, bytes);
        else if (tag == "@max_work_group_size")
            entry.max_local_size = sizes_in(name, bytes);
        else if (tag == "@max_linear_work_group_size") // 64 bits, of which the low half will do
            entry.max_group_size = sizes_in(name, bytes.substr(0, sizeof(uint32_t)))[0];
    }
}

} // namespace pinion::gpu
