// Modules of images, and the IDs of their kernels.
#pragma once

#include "runtime/programs/code_image.h"

#include <shared_mutex>
#include <unordered_map>

namespace pinion::runtime {

/// A kernel, or all that a module does not list, with the images that a device may choose from.
struct KernelEntry {
    pinion_kernel_id id = 0;
    std::string name;
    CodeImages images;    // empty for a built-in kernel
    CodeImages libraries; // of the same module
};

class Registry {
public:
    using ModuleId = uint64_t;

    ModuleId add(CodeImages images);
    void remove(ModuleId module) noexcept;

    /// `module` is 0 to search them all. Throws unless there is exactly one such kernel.
    pinion_kernel_id find(ModuleId module, const std::string &name);
    pinion_kernel_id built_in(const std::string &name);
    /// Null for an ID that is not, or no longer, in use.
    std::shared_ptr<const KernelEntry> kernel(pinion_kernel_id id) const;

    // All of these are in the order of registration.
    std::vector<pinion_kernel_id> kernel_ids() const;
    /// One for each listed kernel, and one with no ID for the rest of each module.
    std::vector<std::shared_ptr<const KernelEntry>> entries() const;
    CodeImages images() const;

private:
    struct Module {
        CodeImages images;
        KernelEntry unlisted; // which also has the libraries
        std::map<std::string, pinion_kernel_id> kernels;
    };

    pinion_kernel_id add_kernel(ModuleId owner, KernelEntry entry);
    void erase(ModuleId module) noexcept;

    mutable std::shared_mutex mutex_;
    ModuleId last_module_ = 0;
    std::map<ModuleId, Module> modules_;
    std::map<pinion_kernel_id, std::shared_ptr<const KernelEntry>> kernels_;
    std::unordered_map<std::string, std::set<pinion_kernel_id>> listed_;
    std::set<ModuleId>
        with_unlisted_kernels_; // the modules that may have kernels which they do not list
    std::map<std::string, pinion_kernel_id> built_ins_;
};

} // namespace pinion::runtime
