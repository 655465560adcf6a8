// The registered code images, in modules, and the IDs of their kernels. The registry is
// thread-safe.
#pragma once

#include "runtime/programs/code_image.h"

#include <shared_mutex>
#include <unordered_map>

namespace pinion::runtime {

/// A kernel, with the code images that have it. Each device is given the best of them. An entry
/// with an ID of 0 stands for all of a module's unlisted kernels: those in code, such as source,
/// whose kernels are unknown until it is built.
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

    /// A `module` of 0 searches every module. Throws unless there is exactly one such kernel.
    pinion_kernel_id find(ModuleId module, const std::string &name);
    pinion_kernel_id built_in(const std::string &name);
    /// Null for an ID that is not, or no longer, in use.
    std::shared_ptr<const KernelEntry> kernel(pinion_kernel_id id) const;

    // These three lists are in the order of registration.
    std::vector<pinion_kernel_id> kernel_ids() const;
    /// An entry for each listed kernel, and one for each module's unlisted kernels.
    std::vector<std::shared_ptr<const KernelEntry>> entries() const;
    CodeImages images() const;

private:
    struct Module {
        CodeImages images;
        KernelEntry unlisted; // its `libraries` are those of the whole module
        std::map<std::string, pinion_kernel_id> kernels;
    };

    pinion_kernel_id add_kernel(ModuleId owner, KernelEntry entry);
    void erase(ModuleId module) noexcept;

    mutable std::shared_mutex mutex_;
    ModuleId last_module_ = 0;
    std::map<ModuleId, Module> modules_;
    std::map<pinion_kernel_id, std::shared_ptr<const KernelEntry>> kernels_;
    std::unordered_map<std::string, std::set<pinion_kernel_id>> listed_;
    std::set<ModuleId> with_unlisted_kernels_; // modules whose kernels are not all known
    std::map<std::string, pinion_kernel_id> built_ins_;
};

} // namespace pinion::runtime
