#include "core/memory/virtual_memory.h"

namespace pinion::core {

// The driver's mapping lasts for as long as anybody holds this.
class Reservation::Lease final : public Object {
public:
    Lease(Reservation &reservation, std::byte *at)
        : Object(Allocation::kind), reservation_(reservation), at_(at) {}
    ~Lease() override {
        if (!is_attached)
            return;
        Slots::node_type slot; // its memory may be freed, and so goes after the lock
        const std::lock_guard lock(reservation_->mutex_);
        slot = reservation_->slots_.extract(at_);
        reservation_->detach(at_, *slot.mapped().memory);
    }

    bool is_attached = false;

private:
    Ref<Reservation> reservation_;
    std::byte *at_;
};

void Reservation::map(std::byte *at, PhysicalMemory &memory, pinion_access access) {
    context().retire(); // which ends the mappings that only finished commands were holding
    const Ref<Lease> lease = make<Lease>(*this, at);
    const std::lock_guard lock(mutex_);
    if (const auto after = slots_.lower_bound(at + memory.size()); after != slots_.begin())
        if (const auto &[start, slot] = *std::prev(after); start + slot.memory->size() > at)
            fail(PI_ERROR_INVALID_OPERATION, "the range overlaps the mapping at {}{}",
                 static_cast<const void *>(start),
                 slot.lease ? "" : ", which lasts until the commands before its unmap are done");
    const auto slot = slots_.emplace(at, Slot{memory, access}).first;
    try {
        attach(at, memory);
    } catch (...) {
        slots_.erase(slot);
        throw;
    }
    lease->is_attached = true;
    if (access != PINION_ACCESS_NONE)
        grant(at, memory, access);
    slot->second.lease = lease;
}

std::vector<Reservation::Slots::iterator> Reservation::whole_mappings(const std::byte *at,
                                                                      size_t size) {
    std::vector<Slots::iterator> found;
    for (size_t done = 0; done < size; done += found.back()->second.memory->size()) {
        const auto slot = slots_.find(at + done);
        if (slot == slots_.end() || !slot->second.lease)
            fail(PI_ERROR_INVALID_VALUE, "no mapping starts at {}",
                 static_cast<const void *>(at + done));
        if (slot->second.memory->size() > size - done)
            fail(PI_ERROR_INVALID_VALUE, "the range ends inside a mapping of {} bytes",
                 slot->second.memory->size());
        found.push_back(slot);
    }
    return found;
}

void Reservation::set_access(std::byte *at, size_t size, pinion_access access) {
    const std::lock_guard lock(mutex_);
    for (const auto mapping : whole_mappings(at, size)) {
        grant(at + (mapping->first - at), *mapping->second.memory, access);
        mapping->second.access = access;
    }
}

void Reservation::unmap(std::byte *at, size_t size) {
    std::vector<Ref<Object>> leases;
    std::unique_lock lock(mutex_);
    const std::vector<Slots::iterator> mappings = whole_mappings(at, size);
    leases.reserve(mappings.size());
    for (const auto mapping : mappings)
        leases.push_back(std::move(mapping->second.lease));
    lock.unlock();
    for (const Ref<Object> &lease : leases)
        context().keep_until_done(*lease);
}

// With no list, so that freeing memory needs none.
void Reservation::unmap_all() {
    const std::byte *next = address();
    const auto take_one = [&]() -> Ref<Object> {
        const std::lock_guard lock(mutex_);
        for (auto at = slots_.lower_bound(next); at != slots_.end(); ++at) {
            next = at->first;
            if (at->second.lease)
                return std::move(at->second.lease);
        }
        return {};
    };
    while (const Ref<Object> lease = take_one())
        context().keep_until_done(*lease);
}

size_t Reservation::size_from(const std::byte *inside, pinion_access access) const {
    const std::lock_guard lock(mutex_);
    const std::byte *end = inside;
    auto at = slots_.upper_bound(inside);
    if (at == slots_.begin())
        return 0;
    for (--at; at != slots_.end() && at->first <= end; ++at) {
        if (!at->second.lease || at->second.access < access)
            break;
        end = std::max(end, at->first + at->second.memory->size());
    }
    return static_cast<size_t>(end - inside);
}

} // namespace pinion::core
