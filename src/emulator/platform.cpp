#include "emulator/platform.h"

#include "core/programs/compiler.h"
#include "emulator/context.h"
#include "emulator/host.h"
#include "emulator/module.h"
#include "support/settings.h"

#include <unistd.h>

namespace pinion::emulator {
namespace {

unsigned thread_count() {
    const std::optional<uint64_t> chosen = number_setting("PINION_EMULATOR_THREADS", 1, 4096);
    return chosen ? static_cast<unsigned>(*chosen) : usable_cores();
}

// Applications key their own caches of binaries by it, and must not reuse one that has no checks.
std::string driver_version() {
    const Checks checks = core::checks_of_setting();
    return checks ? format("{} checking {}", PINION_VERSION, checks.text()) : PINION_VERSION;
}

core::DeviceProperties device_properties(unsigned threads) {
    constexpr pi_usm_capabilities any_access = PI_USM_ACCESS | PI_USM_ATOMIC_ACCESS |
                                               PI_USM_CONCURRENT_ACCESS |
                                               PI_USM_CONCURRENT_ATOMIC_ACCESS;
    const uint64_t memory =
        number_setting("PINION_EMULATOR_MEMORY", 1, uint64_t{1} << 50).value_or(physical_memory());
    return {
        .type = PI_DEVICE_TYPE_CPU,
        .name = format("Pinion emulator ({})", processor_field("model name")),
        .vendor = "Pinion",
        .driver_version = driver_version(),
        .extensions = core::compiler_extensions,
        .il_version = core::compiler_il_version,
        .compute_units = threads,
        .clock_mhz =
            static_cast<pi_uint32>(std::strtoul(processor_field("cpu MHz").c_str(), nullptr, 10)),
        .vector_bytes = vector_bytes(),
        .memory_scopes = core::scopes_in_device | PI_MEMORY_SCOPE_SYSTEM,
        .memory_size = memory,
        .max_allocation = memory,
        .cache_size = static_cast<uint64_t>(std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L)),
        .local_memory_size = 1 << 20,
        .shares_host_memory = true,
        .max_group_size = max_group_size,
        .max_local_size = {max_group_size, max_group_size, max_group_size},
        .sub_group_sizes = {4, 8, 16, 32, 64},
        .max_image_2d = {65536, 65536, 1},
        .max_image_3d = {4096, 4096, 4096},
        .max_image_buffer_size = 1 << 27,
        .max_image_array_size = 2048,
        .host_usm = any_access,
        .device_usm = any_access,
        .shared_usm = any_access,
        .system_usm = any_access,
    };
}

} // namespace

void Device::charge(size_t size) {
    uint64_t used = used_.load();
    do {
        if (size > properties().memory_size - used)
            fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE,
                 "{} bytes do not fit on device '{}', which has {} of its {} bytes free", size,
                 properties().name, properties().memory_size - used, properties().memory_size);
    } while (!used_.compare_exchange_weak(used, used + size));
}

void Device::describe(pi_device_info query, const core::Reply &reply) {
    if (query == PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY)
        reply.set<pi_uint64>(properties().memory_size - used_);
    else if (query == PI_DEVICE_INFO_UUID)
        reply.set_bytes(format("pinion-emu-{:05}", index_).data(), 16);
    else
        core::Device::describe(query, reply);
}

// Code is tuned for the processor's model. Its features are listed too, because a hypervisor may
// hide some of them.
std::string Device::build_identity() const {
    std::string identity =
        core::Device::build_identity() + properties().name.substr(0, properties().name.rfind(')'));
#define PINION_ADD_FEATURE(feature, macro) identity += has_feature(feature) ? " " feature : "";
    PINION_CPU_FEATURES(PINION_ADD_FEATURE)
#undef PINION_ADD_FEATURE
    return identity;
}

unsigned Device::rate_binary(std::string_view binary) const {
    try {
        return 1 + check_program(binary);
    } catch (const Error &) {
        return 0;
    }
}

void Device::check_binary(std::string_view binary) const {
    check_program(binary);
}

// PI has no backend value for an emulator. OpenCL's is the one that clients send SPIR-V to.
Platform::Platform()
    : core::Platform({"Pinion emulator", "Pinion", "OpenCL 3.0 Pinion " PINION_VERSION, "",
                      PI_EXT_PLATFORM_BACKEND_OPENCL}),
      pool_(thread_count()) {
    const core::DeviceProperties properties = device_properties(pool_.slot_count());
    const uint64_t count = number_setting("PINION_EMULATOR_DEVICES", 1, 64).value_or(1);
    for (unsigned index = 0; index < count; ++index) {
        core::DeviceProperties own = properties;
        if (count > 1)
            own.name += format(" #{}", index);
        add(core::make<Device>(*this, std::move(own), index));
    }
}

Ref<core::Context> Platform::create_context(const core::Devices &devices) {
    return core::make<Context>(*this, devices);
}

} // namespace pinion::emulator

pinion::core::Platforms pinion::core::discover_platforms() {
    return {make<emulator::Platform>()};
}
