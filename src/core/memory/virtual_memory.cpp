#include "core/memory/virtual_memory.h"

namespace pinion::core {

// Detaches a mapping when its last holder lets go. An unmap hands it to the queues that may still
// be using the memory.
class Reservation::MappingOwner final : public Object {
public:
    MappingOwner(Reservation &reservation, std::byte *at)
        : Object(Allocation::kind), reservation_(reservation), at_(at) {}
    ~MappingOwner() override {
        if (!is_attached)
            return;
        Entries::node_type entry; // destroyed after the unlock, since that may free the memory
        const std::lock_guard lock(reservation_->mutex_);
        entry = reservation_->entries_.extract(at_);
        reservation_->detach(at_, *entry.mapped().memory);
    }

    bool is_attached = false;

private:
    Ref<Reservation> reservation_;
    std::byte *at_;
};

void Reservation::map(std::byte *at, PhysicalMemory &memory, pinion_access access) {
    context().retire(); // this detaches mappings that only finished commands still held
    const Ref<MappingOwner> owner = make<MappingOwner>(*this, at);
    const std::lock_guard lock(mutex_);
    if (const auto after = entries_.lower_bound(at + memory.size()); after != entries_.begin())
        if (const auto &[start, entry] = *std::prev(after); start + entry.memory->size() > at)
            fail(PI_ERROR_INVALID_OPERATION, "the range overlaps the mapping at {}{}",
                 static_cast<const void *>(start),
                 entry.owner ? "" : ", which lasts until the commands before its unmap are done");
    const auto entry = entries_.emplace(at, Entry{memory, access}).first;
    try {
        attach(at, memory);
    } catch (...) {
        entries_.erase(entry);
        throw;
    }
    owner->is_attached = true;
    if (access != PINION_ACCESS_NONE)
        grant(at, memory, access);
    entry->second.owner = owner;
}

std::vector<Reservation::Entries::iterator> Reservation::whole_mappings(const std::byte *at,
                                                                        size_t size) {
    std::vector<Entries::iterator> found;
    for (size_t done = 0; done < size; done += found.back()->second.memory->size()) {
        const auto entry = entries_.find(at + done);
        if (entry == entries_.end() || !entry->second.owner)
            fail(PI_ERROR_INVALID_VALUE, "no mapping starts at {}",
                 static_cast<const void *>(at + done));
        if (entry->second.memory->size() > size - done)
            fail(PI_ERROR_INVALID_VALUE, "the range ends inside a mapping of {} bytes",
                 entry->second.memory->size());
        found.push_back(entry);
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
    std::vector<Ref<Object>> owners;
    std::unique_lock lock(mutex_);
    const std::vector<Entries::iterator> mappings = whole_mappings(at, size);
    owners.reserve(mappings.size());
    for (const auto mapping : mappings)
        owners.push_back(std::move(mapping->second.owner));
    lock.unlock();
    for (const Ref<Object> &owner : owners)
        context().hold_until_retired(*owner);
}

// Takes the mappings one at a time, so that freeing memory never allocates.
void Reservation::unmap_all() {
    const std::byte *next = address();
    const auto take_one = [&]() -> Ref<Object> {
        const std::lock_guard lock(mutex_);
        for (auto at = entries_.lower_bound(next); at != entries_.end(); ++at) {
            next = at->first;
            if (at->second.owner)
                return std::move(at->second.owner);
        }
        return {};
    };
    while (const Ref<Object> owner = take_one())
        context().hold_until_retired(*owner);
}

size_t Reservation::size_from(const std::byte *inside, pinion_access access) const {
    const std::lock_guard lock(mutex_);
    const std::byte *end = inside;
    auto at = entries_.upper_bound(inside);
    if (at == entries_.begin())
        return 0;
    for (--at; at != entries_.end() && at->first <= end; ++at) {
        if (!at->second.owner || at->second.access < access)
            break;
        end = std::max(end, at->first + at->second.memory->size());
    }
    return static_cast<size_t>(end - inside);
}

} // namespace pinion::core
