// Calls on virtual and physical memory.
#include "core/memory/virtual_memory.h"

#include "core/checks/memory.h"
#include "front/pi/table.h"

#include <algorithm>

namespace pinion::front::pi {
namespace {

// Granularities are powers of two, so the largest suits every device.
size_t granularity_of(const Context &context) {
    size_t granularity = 0;
    for (Device *device : context.devices()) {
        const size_t own = device->virtual_memory().granularity;
        if (own == 0)
            fail(PI_ERROR_UNSUPPORTED_FEATURE, "device '{}' has no virtual memory",
                 device->properties().name);
        granularity = std::max(granularity, own);
    }
    return granularity;
}

void check_size(const Context &context, size_t size) {
    if (const size_t granularity = granularity_of(context); size == 0 || size % granularity != 0)
        fail(PI_ERROR_INVALID_VALUE, "size is {}, but must be a positive multiple of {}", size,
             granularity);
}

pinion_access checked_access(pinion_access access) {
    if (access > PINION_ACCESS_READ_WRITE)
        fail(PI_ERROR_INVALID_VALUE, "{} is not a pinion_access", pi_uint32{access});
    return access;
}

Ref<Reservation> reservation_with(Context &context, const void *address, size_t size) {
    check_size(context, size);
    const Ref<Allocation> found = context.allocations().find(address);
    auto *reservation = dynamic_cast<Reservation *>(found.get());
    if (!reservation)
        fail(PI_ERROR_INVALID_VALUE, "{} is in no reserved range of this context", address);
    const auto offset =
        static_cast<size_t>(static_cast<const std::byte *>(address) - found->address());
    if (offset % granularity_of(context) != 0)
        fail(PI_ERROR_INVALID_VALUE, "address is {} bytes into its range, not a multiple of {}",
             offset, granularity_of(context));
    if (size > found->size() - offset)
        fail(PI_ERROR_INVALID_VALUE, "{} bytes at offset {} run past a reserved range of {}", size,
             offset, found->size());
    return *reservation;
}

void pinionVirtualMemGetInfo(Context &context, pinion_virtual_mem_info query, Reply reply) {
    const auto all_devices = [&](auto has) {
        return std::ranges::all_of(context.devices(),
                                   [&](Device *device) { return has(device->virtual_memory()); });
    };
    const bool is_supported =
        all_devices([](const auto &properties) { return properties.granularity != 0; });
    switch (query) {
    case PINION_VIRTUAL_MEM_INFO_GRANULARITY:
        return reply.set<size_t>(is_supported ? granularity_of(context) : 0);
    case PINION_VIRTUAL_MEM_INFO_COHERENT_ALIASES:
        return reply.set<pi_bool>(is_supported && all_devices([](const auto &properties) {
                                      return properties.aliases_cohere;
                                  }));
    }
    unknown_query(query);
}

void pinionVirtualMemReserve(Context &context, size_t size, void *&address) {
    check_size(context, size);
    const Ref<Allocation> reservation = context.reserve(size, granularity_of(context));
    context.allocations().add(reservation);
    address = reservation->address();
}

void pinionVirtualMemFree(Context &context, void *address) {
    const Ref<Reservation> reservation =
        reservation_with(context, address, granularity_of(context));
    if (reservation->address() != address)
        fail(PI_ERROR_INVALID_VALUE, "{} is not the start of its reserved range", address);
    reservation->unmap_all();
    context.allocations().remove(*reservation);
}

void pinionPhysicalMemCreate(Context &context, Device &device, size_t size,
                             Out<PhysicalMemory> result) {
    context.require_device(device);
    check_size(context, size);
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);
    result.give(retry_after_retiring(context,
                                     [&] { return context.create_physical_memory(device, size); }));
}

void pinionVirtualMemMap(Context &context, void *address, PhysicalMemory &memory,
                         pinion_access access) {
    memory.require_context(context, "memory");
    reservation_with(context, address, memory.size())
        ->map(static_cast<std::byte *>(address), memory, checked_access(access));
}

void pinionVirtualMemSetAccess(Context &context, void *address, size_t size, pinion_access access) {
    reservation_with(context, address, size)
        ->set_access(static_cast<std::byte *>(address), size, checked_access(access));
}

void pinionVirtualMemUnmap(Context &context, void *address, size_t size) {
    reservation_with(context, address, size)->unmap(static_cast<std::byte *>(address), size);
}

} // namespace

void bind_virtual_memory(Table &table) {
    PINION_BIND(pinionVirtualMemGetInfo);
    PINION_BIND(pinionVirtualMemReserve);
    PINION_BIND(pinionVirtualMemFree);
    PINION_BIND(pinionPhysicalMemCreate);
    PINION_BIND_AS(pinionPhysicalMemRetain, retain<PhysicalMemory>);
    PINION_BIND_AS(pinionPhysicalMemRelease, release<PhysicalMemory>);
    PINION_BIND(pinionVirtualMemMap);
    PINION_BIND(pinionVirtualMemSetAccess);
    PINION_BIND(pinionVirtualMemUnmap);
}

} // namespace pinion::front::pi
