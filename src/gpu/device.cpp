#include "gpu/device.h"

#include "core/programs/compiler.h"
#include "formats/checksum.h"

namespace pinion::gpu {
namespace {

const AttributeNumbers &numbers() {
    return vendor::traits.attributes;
}

pi_uint32 attribute(int number, int ordinal) {
    return static_cast<pi_uint32>(driver.device_attribute.get<int>(number, ordinal));
}

std::string text_from(const Call<int(char *, int, int)> &call, int ordinal) {
    char text[256] = "";
    call(text, sizeof text - 1, ordinal);
    return text;
}

core::DeviceProperties properties_of(int ordinal, const std::string &version,
                                     const ArrayLimits &arrays) {
    const auto read = [&](int number) { return attribute(number, ordinal); };
    const auto read_3 = [&](const std::array<int, 3> &each) {
        return Size3{read(each[0]), read(each[1]), read(each[2])};
    };
    constexpr pi_usm_capabilities exclusive = PI_USM_ACCESS | PI_USM_ATOMIC_ACCESS;
    constexpr pi_usm_capabilities fine = PI_USM_ACCESS | PI_USM_CONCURRENT_ACCESS;
    // Where the grain matters, managed memory is made coarse, and pageable memory stays fine.
    const bool has_grain = vendor::traits.coarse_grain.has_value();
    const pi_usm_capabilities managed =
        !has_grain && read(numbers().concurrent_managed) ? exclusive | fine : exclusive;
    const auto memory = driver.device_memory.get<size_t>(ordinal);
    const bool has_arrays = arrays.flat[0] != 0;
    core::DeviceProperties properties{
        .type = PI_DEVICE_TYPE_GPU,
        .name = text_from(driver.device_name, ordinal),
        .vendor = vendor::traits.vendor,
        .vendor_id = vendor::traits.vendor_id,
        .driver_version = version,
        .extensions = core::compiler_extensions,
        .il_version = core::compiler_il_version,
        .compute_units = read(numbers().compute_units),
        .clock_mhz = read(numbers().clock_khz) / 1000,
        .memory_size = memory,
        .max_allocation = memory,
        .cache_size = read(numbers().cache_size),
        .local_memory_size = read(numbers().local_memory),
        .shares_host_memory = read(numbers().integrated) != 0,
        .max_group_size = read(numbers().group_size),
        .max_local_size = read_3(numbers().local_size),
        .max_group_count = read_3(numbers().group_count),
        .sub_group_sizes = {read(numbers().warp_size)},
        .max_image_2d = has_arrays ? arrays.flat : Size3{65536, 65536, 1},
        .max_image_3d = has_arrays ? arrays.deep : Size3{4096, 4096, 4096},
        .max_image_buffer_size = 1 << 27,
        .max_image_array_size = 2048,
        .host_usm = fine,
        .device_usm = exclusive | PI_USM_CONCURRENT_ACCESS | PI_USM_CONCURRENT_ATOMIC_ACCESS,
        .shared_usm = driver.allocate_managed && read(numbers().managed) ? managed : 0,
        .system_usm = !read(numbers().pageable) ? 0
                      : has_grain               ? fine
                                                : managed,
    };
    // An image counts as a pointer towards the limit, but takes a whole pinion_gpu_image.
    if (vendor::has_small_parameter_space(ordinal)) {
        properties.max_parameter_size = 1024;
        properties.max_read_images = properties.max_written_images = properties.max_samplers = 24;
    }
    return properties;
}

bool has_array_calls() {
    return driver.create_array && driver.destroy_array && driver.destroy_surface;
}

} // namespace

Device::Device(core::Platform &platform, int ordinal, const std::string &driver_version)
    : Device(platform, ordinal, driver_version,
             has_array_calls() ? vendor::array_limits(ordinal) : ArrayLimits{}) {}

Device::Device(core::Platform &platform, int ordinal, const std::string &driver_version,
               const ArrayLimits &arrays)
    : core::Device(platform, properties_of(ordinal, driver_version, arrays)), ordinal_(ordinal),
      architecture_(vendor::architecture(ordinal)), has_arrays_(arrays.flat[0] != 0),
      takes_hints_(properties().shared_usm && attribute(numbers().concurrent_managed, ordinal)),
      migrates_on_demand_(takes_hints_ && attribute(numbers().migration, ordinal)) {}

std::shared_ptr<ActiveDevice> Device::activate() {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<ActiveDevice> active = active_.lock();
    if (!active)
        active_ = active = std::make_shared<ActiveDevice>(ordinal_);
    return active;
}

uint64_t Device::free_memory() {
    const PrimaryContext context(ordinal_);
    const ScopedContext scope(context);
    size_t total = 0;
    return driver.memory_info.get<size_t>(&total);
}

SelectedCode Device::select_code(std::string_view binary) const {
    // The size of text often counts its terminator.
    const std::string_view unterminated = binary.substr(0, binary.find_last_not_of('\0') + 1);
    return vendor::select_code(verify_checksum(unterminated).value_or(binary), architecture_);
}

unsigned Device::rate_binary(std::string_view binary) const {
    try {
        return select_code(binary).rating;
    } catch (const Error &) {
        return 0;
    }
}

void Device::describe(pi_device_info query, const core::Reply &reply) {
    const auto reply_attribute = [&](int number, pi_uint32 divisor = 1) {
        reply.set<pi_uint32>(attribute(number, ordinal_) / divisor);
    };
    switch (query) {
    case PI_DEVICE_INFO_VERSION:
    case PI_DEVICE_INFO_BACKEND_VERSION: return reply.set_text(architecture_);
    case PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY: return reply.set<pi_uint64>(free_memory());
    case PI_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
        return reply_attribute(numbers().error_correction);
    case PI_EXT_INTEL_DEVICE_INFO_MEMORY_BUS_WIDTH: return reply_attribute(numbers().bus_width);
    case PI_EXT_INTEL_DEVICE_INFO_MEMORY_CLOCK_RATE:
        return reply_attribute(numbers().memory_clock_khz, 1000);
    case PI_EXT_CODEPLAY_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP:
        return reply_attribute(numbers().registers);
    default: break;
    }
    using Uuid = std::array<char, 16>;
    if (query == PI_DEVICE_INFO_UUID && driver.device_uuid)
        reply.set<Uuid>(driver.device_uuid.get<Uuid>(ordinal_));
    else if (query == PI_DEVICE_INFO_PCI_ADDRESS && driver.device_address)
        reply.set_text(text_from(driver.device_address, ordinal_));
    else
        core::Device::describe(query, reply);
}

bool Device::supports_peer(core::Device &peer, pi_peer_attr what) {
    const int other = static_cast<Device &>(peer).ordinal_;
    if (!driver.can_access_peer || !driver.can_access_peer.get<int>(ordinal_, other))
        return false;
    // A device's own memory is coarse-grained, so an atomic on it holds within one device only.
    return what == PI_PEER_ACCESS_SUPPORTED ||
           (!vendor::traits.coarse_grain && driver.peer_attribute &&
            driver.peer_attribute.get<int>(numbers().peer_atomics, ordinal_, other));
}

void Device::set_peer_access(core::Device &peer, bool enabled) {
    const std::array both{activate(), static_cast<Device &>(peer).activate()};
    const ScopedContext scope(*both[0]);
    const std::lock_guard lock(mutex_);
    vendor::set_peer_access(both[1]->selection(), enabled);
    if (enabled)
        peers_[&peer] = both;
    else
        peers_.erase(&peer);
}

} // namespace pinion::gpu
