#include "core/memory/allocation.h"

#include "core/objects/context.h"
#include "core/tracing.h"

namespace pinion::core {

Allocation::Allocation(Context &context, pi_usm_type type, Device *device, void *address,
                       size_t size)
    : Object(kind), context_(context), type_(type), device_(device),
      address_(static_cast<std::byte *>(address)), size_(size) {}

Allocation::~Allocation() = default;

void Allocations::add(const Ref<Allocation> &allocation) {
    const std::lock_guard lock(mutex_);
    by_address_.emplace(reinterpret_cast<uintptr_t>(allocation->address()), allocation);
    if (tracing::is_on())
        tracing::note_handle(allocation->address(), Allocation::kind.noun);
}

void Allocations::remove(const Allocation &allocation) noexcept {
    const std::lock_guard lock(mutex_);
    by_address_.erase(reinterpret_cast<uintptr_t>(allocation.address()));
    if (tracing::is_on())
        tracing::forget_handle(allocation.address());
}

Ref<Allocation> Allocations::find(const void *pointer) const {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const std::shared_lock lock(mutex_);
    const auto after = by_address_.upper_bound(address);
    if (after == by_address_.begin())
        return {};
    const auto &[start, allocation] = *std::prev(after);
    return address - start < allocation->size() ? allocation : Ref<Allocation>();
}

} // namespace pinion::core
