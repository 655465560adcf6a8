// Virtual memory on a GPU. Drivers miscount a call that spans several mappings, so none does.
#include "plugin/virtual_memory.h"

#include "gpu/context.h"

namespace pinion::gpu {
namespace {

class PhysicalMemory final : public plugin::PhysicalMemory {
public:
    PhysicalMemory(Context &context, plugin::Device &device, size_t size, Owned block)
        : plugin::PhysicalMemory(context, device, size), block_(std::move(block)) {}

    gpu::Handle block() const { return block_.get(); }

private:
    Owned block_;
};

class Reservation final : public plugin::Reservation {
public:
    Reservation(Context &context, Handle address, size_t size)
        : plugin::Reservation(context, address, size) {}
    ~Reservation() override {
        quietly([&] {
            const Current current(active(nullptr));
            driver.free_addresses(address(), size());
        });
    }

private:
    ActiveDevice &active(const plugin::Device *device) const {
        return static_cast<Context &>(context()).active(device);
    }

    void attach(std::byte *at, plugin::PhysicalMemory &memory) override {
        const Current current(active(&memory.device()));
        driver.map(at, memory.size(), 0, static_cast<PhysicalMemory &>(memory).block(), 0);
    }

    void grant(std::byte *at, plugin::PhysicalMemory &memory, pinion_access access) override {
        constexpr AccessFlags flags[] = {no_access, read_access, read_write_access};
        std::vector<Access> grants;
        for (plugin::Device *device : context().devices())
            if (device == &memory.device() ||
                device->supports_peer(memory.device(), PI_PEER_ACCESS_SUPPORTED))
                grants.push_back({{.ordinal = active(device).ordinal()}, flags[access]});
        const Current current(active(&memory.device()));
        driver.set_access(at, memory.size(), grants.data(), grants.size());
    }

    void detach(std::byte *at, plugin::PhysicalMemory &memory) noexcept override {
        quietly([&] {
            const Current current(active(&memory.device()));
            driver.unmap(at, memory.size());
        });
    }
};

} // namespace

plugin::VirtualMemoryFacts Device::virtual_memory() {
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

Ref<plugin::Reservation> Context::reserve(size_t size, size_t alignment) {
    const Current current(active());
    auto *address = driver.reserve_addresses.get<gpu::Handle>(size, alignment, nullptr, 0U);
    try {
        return plugin::make<Reservation>(*this, address, size);
    } catch (...) {
        driver.free_addresses.raw(address, size);
        throw;
    }
}

Ref<plugin::PhysicalMemory> Context::create_physical_memory(plugin::Device &device, size_t size) {
    const ActiveDevice &on = active(&device);
    const Current current(on);
    const PhysicalProperties properties{.place = {.ordinal = on.ordinal()}};
    Owned block(on, driver.create_physical.get<gpu::Handle>(size, &properties, 0U),
                driver.release_physical);
    return plugin::make<PhysicalMemory>(*this, device, size, std::move(block));
}

} // namespace pinion::gpu
