// Virtual memory on a GPU. Drivers miscount a call that spans several mappings, so none does.
#include "gpu/virtual_memory.h"

#include "core/memory/virtual_memory.h"
#include "gpu/context.h"
#include "support/immortal.h"

#include <set>

namespace pinion::gpu {
namespace {

// The start address of every mapping. All contexts share it, since one may use another's addresses.
struct MappingStarts {
    std::mutex mutex;
    std::set<const std::byte *> addresses;
};
// Created as the library loads, so that `forget_starts` never allocates.
MappingStarts &mapping_starts = immortal<MappingStarts>();

void note_start(const std::byte *start) {
    auto &[mutex, addresses] = mapping_starts;
    const std::lock_guard lock(mutex);
    addresses.insert(start);
}

void forget_starts(const std::byte *from, size_t size) noexcept {
    auto &[mutex, addresses] = mapping_starts;
    const std::lock_guard lock(mutex);
    addresses.erase(addresses.lower_bound(from), addresses.lower_bound(from + size));
}

class PhysicalMemory final : public core::PhysicalMemory {
public:
    PhysicalMemory(Context &context, core::Device &device, size_t size, Owned block)
        : core::PhysicalMemory(context, device, size), block_(std::move(block)) {}

    Handle block() const { return block_.get(); }

private:
    Owned block_;
};

class Reservation final : public core::Reservation {
public:
    Reservation(Context &context, Handle address, size_t size)
        : core::Reservation(context, address, size) {}
    ~Reservation() override {
        forget_starts(address(), size());
        quietly([&] {
            const ScopedContext scope(active(nullptr));
            driver.free_addresses(address(), size());
        });
    }

private:
    ActiveDevice &active(const core::Device *device) const {
        return static_cast<Context &>(context()).active(device);
    }

    void attach(std::byte *at, core::PhysicalMemory &memory) override {
        const ScopedContext scope(active(&memory.device()));
        note_start(at); // before the map: an extra start only splits a transfer
        driver.map(at, memory.size(), 0, static_cast<PhysicalMemory &>(memory).block(), 0);
    }

    void grant(std::byte *at, core::PhysicalMemory &memory, pinion_access access) override {
        constexpr AccessFlags flags[] = {no_access, read_access, read_write_access};
        std::vector<Access> grants;
        for (core::Device *device : context().devices())
            if (device == &memory.device() ||
                device->supports_peer(memory.device(), PI_PEER_ACCESS_SUPPORTED))
                grants.push_back({{.ordinal = active(device).ordinal()}, flags[access]});
        const ScopedContext scope(active(&memory.device()));
        driver.set_access(at, memory.size(), grants.data(), grants.size());
    }

    void detach(std::byte *at, core::PhysicalMemory &memory) noexcept override {
        forget_starts(at, memory.size());
        quietly([&] {
            const ScopedContext scope(active(&memory.device()));
            driver.unmap(at, memory.size());
        });
    }
};

} // namespace

size_t size_within_mapping(const std::byte *start, size_t size) {
    if (vendor::traits.transfers_span_mappings)
        return size;
    auto &[mutex, addresses] = mapping_starts;
    const std::lock_guard lock(mutex);
    const auto next = addresses.upper_bound(start);
    return next == addresses.end() ? size : std::min(size, static_cast<size_t>(*next - start));
}

core::VirtualMemoryProperties Device::virtual_memory() {
    if (!driver.granularity || !driver.reserve_addresses || !driver.free_addresses ||
        !driver.create_physical || !driver.release_physical || !driver.map || !driver.unmap ||
        !driver.set_access ||
        !driver.device_attribute.get<int>(vendor::traits.attributes.virtual_memory, ordinal_))
        return {};
    // The first-level caches of RDNA, which is gfx1010 and later, go by virtual address.
    const bool is_rdna = architecture_.starts_with("gfx1");
    const PhysicalProperties properties{.place = {.ordinal = ordinal_}};
    return {driver.granularity.get<size_t>(&properties, minimum_granularity), !is_rdna};
}

Ref<core::Reservation> Context::reserve(size_t size, size_t alignment) {
    const ScopedContext scope(active());
    auto *address = driver.reserve_addresses.get<Handle>(size, alignment, nullptr, 0U);
    try {
        return core::make<Reservation>(*this, address, size);
    } catch (...) {
        driver.free_addresses.raw(address, size);
        throw;
    }
}

Ref<core::PhysicalMemory> Context::create_physical_memory(core::Device &device, size_t size) {
    const ActiveDevice &on = active(&device);
    const ScopedContext scope(on);
    const PhysicalProperties properties{.place = {.ordinal = on.ordinal()}};
    Owned block(on, driver.create_physical.get<Handle>(size, &properties, 0U),
                driver.release_physical);
    return core::make<PhysicalMemory>(*this, device, size, std::move(block));
}

} // namespace pinion::gpu
