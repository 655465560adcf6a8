#include "runtime/programs/registry.h"

#include "support/error.h"
#include "support/settings.h"

#include <atomic>
#include <mutex>

namespace pinion::runtime {
namespace {

pinion_kernel_id next_id() {
    static std::atomic<pinion_kernel_id> last;
    return ++last;
}

} // namespace

Registry::ModuleId Registry::add(CodeImages images) {
    const std::optional<std::string> dump_folder = setting("PINION_DUMP_IMAGES");
    Module module{.images = std::move(images)};
    std::map<std::string, CodeImages> by_kernel;
    for (const auto &image : module.images) {
        if (dump_folder)
            image->dump(*dump_folder);
        if (image->is_library())
            module.unlisted.libraries.push_back(image);
        else if (image->is_unlisted())
            module.unlisted.images.push_back(image);
        for (const std::string &name : image->kernels())
            by_kernel[name].push_back(image);
    }

    const std::lock_guard lock(mutex_);
    const ModuleId id = ++last_module_;
    try {
        const Module &added = modules_.emplace(id, std::move(module)).first->second;
        if (!added.unlisted.images.empty())
            with_unlisted_kernels_.insert(id);
        for (auto &[name, having] : by_kernel) {
            const pinion_kernel_id kernel =
                add_kernel(id, {0, name, std::move(having), added.unlisted.libraries});
            listed_[name].insert(kernel);
        }
    } catch (...) {
        erase(id);
        throw;
    }
    return id;
}

pinion_kernel_id Registry::add_kernel(ModuleId owner, KernelEntry entry) {
    const pinion_kernel_id id = entry.id = next_id();
    const auto shared = std::make_shared<const KernelEntry>(std::move(entry));
    (owner != 0 ? modules_.at(owner).kernels : built_ins_).emplace(shared->name, id);
    kernels_.emplace(id, shared);
    return id;
}

void Registry::remove(ModuleId module) noexcept {
    const std::lock_guard lock(mutex_);
    erase(module);
}

void Registry::erase(ModuleId module) noexcept {
    const auto node = modules_.extract(module);
    if (!node)
        return;
    with_unlisted_kernels_.erase(module);
    for (const auto &[name, id] : node.mapped().kernels) {
        kernels_.erase(id);
        const auto same_name = listed_.find(name);
        if (same_name == listed_.end())
            continue;
        same_name->second.erase(id);
        if (same_name->second.empty())
            listed_.erase(same_name);
    }
}

// A module that lists the name is preferred to one whose kernels are unknown.
pinion_kernel_id Registry::find(ModuleId module, const std::string &name) {
    const std::lock_guard lock(mutex_);
    if (module == 0) {
        const auto listed = listed_.find(name);
        const size_t count =
            listed != listed_.end() ? listed->second.size() : with_unlisted_kernels_.size();
        if (count != 1)
            fail(PI_ERROR_INVALID_KERNEL_NAME, "{} modules have, or may have, a kernel '{}'{}",
                 count, name, count == 0 ? "" : "; name one of them");
        if (listed != listed_.end())
            return *listed->second.begin();
        module = *with_unlisted_kernels_.begin();
    }
    const Module &owner = modules_.at(module);
    if (const auto found = owner.kernels.find(name); found != owner.kernels.end())
        return found->second;
    if (owner.unlisted.images.empty())
        fail(PI_ERROR_INVALID_KERNEL_NAME, "'{}' is none of the module's {} kernels", name,
             owner.kernels.size());
    return add_kernel(module, {0, name, owner.unlisted.images, owner.unlisted.libraries});
}

pinion_kernel_id Registry::built_in(const std::string &name) {
    const std::lock_guard lock(mutex_);
    const auto found = built_ins_.find(name);
    return found != built_ins_.end() ? found->second : add_kernel(0, {0, name});
}

std::shared_ptr<const KernelEntry> Registry::kernel(pinion_kernel_id id) const {
    const std::shared_lock lock(mutex_);
    const auto found = kernels_.find(id);
    return found == kernels_.end() ? nullptr : found->second;
}

std::vector<pinion_kernel_id> Registry::kernel_ids() const {
    const std::shared_lock lock(mutex_);
    std::vector<pinion_kernel_id> ids;
    for (const auto &[id, entry] : kernels_)
        if (!entry->images.empty())
            ids.push_back(id);
    return ids;
}

std::vector<std::shared_ptr<const KernelEntry>> Registry::entries() const {
    const std::shared_lock lock(mutex_);
    std::vector<std::shared_ptr<const KernelEntry>> entries;
    for (const auto &[number, module] : modules_) {
        for (const auto &[name, id] : module.kernels)
            if (const auto &entry = kernels_.at(id); !entry->images.front()->is_unlisted())
                entries.push_back(entry);
        entries.push_back(std::make_shared<const KernelEntry>(module.unlisted));
    }
    return entries;
}

CodeImages Registry::images() const {
    const std::shared_lock lock(mutex_);
    CodeImages images;
    for (const auto &[id, module] : modules_)
        images.insert(images.end(), module.images.begin(), module.images.end());
    return images;
}

} // namespace pinion::runtime
