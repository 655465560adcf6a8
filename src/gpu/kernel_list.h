// What must be known about a module's kernels to launch them.
#pragma once

#include "core/programs/module.h"

#include <map>

namespace pinion::gpu {

struct KernelEntry {
    core::Signature parameters;
    core::Size3 required_local_size{};
    core::Size3 max_local_size{SIZE_MAX, SIZE_MAX, SIZE_MAX};
    size_t max_group_size = SIZE_MAX;
    bool requires_sub_group_size = false;
    std::string attributes;

    /// Whether it is from pinion-cc, and so keeps gpu_kernel.h's contract.
    bool takes_grid = false;
    bool ignores_groups = false;
    size_t dimensions =
        3; // it asks about no later one, and cannot tell which threads are idle there
    size_t dynamic_local_size = 0;
    /// The indices of the image parameters whose pixels it must be given in linear memory.
    std::vector<size_t> linear_images;

    /// From DPC++: a copy that also takes a global offset. Empty if there is none.
    std::string offset_clone;

    /// For code that records only how large each parameter is.
    void add_untyped_parameter(size_t size) { parameters.push_back({.size = size}); }
};

using KernelList = std::map<std::string, KernelEntry, std::less<>>;

struct Manifest {
    KernelList kernels;
    /// For each kernel or variable whose symbol is not its name.
    std::map<std::string, std::string> symbols;
    size_t variables_size = 0;

    const char *symbol_of(const std::string &name) const {
        const auto found = symbols.find(name);
        return (found == symbols.end() ? name : found->second).c_str();
    }
};

/// Reads the text that pinion-cc leaves in a module. Throws PI_ERROR_INVALID_BINARY.
Manifest read_manifest(std::string_view text);

/// Folds DPC++'s clones into the kernels that they are copies of, and applies its metadata.
void apply_dpcpp_conventions(KernelList &kernels, const core::Metadata &metadata);

} // namespace pinion::gpu
