#include "opencl/device.h"

#include "formats/fields.h"
#include "opencl/stored_binary.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

template <class T>
T info(cl_device_id id, cl_device_info query) {
    return cl.clGetDeviceInfo.get<T>(id, query);
}

// The driver's extensions, without those that would promise a feature that this plugin lacks.
std::string extensions_of(cl_device_id id) {
    const std::string all = cl.clGetDeviceInfo.text(id, CL_DEVICE_EXTENSIONS);
    std::vector<std::string> kept;
    for (const std::string_view name : split(all, ' '))
        if (name.find("command_buffer") == std::string_view::npos &&
            name.find("host_pipe") == std::string_view::npos)
            kept.emplace_back(name);
    return join(kept, " ");
}

unsigned usable_version(const Platform &platform, cl_device_id id) {
    return std::min(platform.version(), version_of(cl.clGetDeviceInfo.text(id, CL_DEVICE_VERSION)));
}

// Sub-groups are in the core from 2.1, and optional from 3.0. A device whose sub-groups cannot make
// progress apart from each other has them, but may not list Khronos's extension.
bool offers_sub_groups(const Platform &platform, cl_device_id id) {
    return platform.sub_group_info() &&
           (has_extension(id, "cl_khr_subgroups") || has_extension(id, "cl_intel_subgroups") ||
            (usable_version(platform, id) >= 210 &&
             info<cl_uint>(id, CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0));
}

void add_usm(core::DeviceProperties &properties, const Platform &platform, cl_device_id id,
             unsigned version) {
    if (platform.intel_usm()) {
        if (!has_extension(id, "cl_intel_unified_shared_memory"))
            return;
        properties.host_usm = info<cl_bitfield>(id, PI_DEVICE_INFO_USM_HOST_SUPPORT);
        properties.device_usm = info<cl_bitfield>(id, PI_DEVICE_INFO_USM_DEVICE_SUPPORT);
        properties.shared_usm = info<cl_bitfield>(id, PI_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT);
        properties.system_usm = info<cl_bitfield>(id, PI_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT);
    } else if (version >= 200 && cl.clSVMAlloc) {
        // The host can touch only fine-grained SVM without mapping it.
        const auto svm = info<cl_bitfield>(id, CL_DEVICE_SVM_CAPABILITIES);
        const pi_bitfield access = PI_USM_ACCESS | PI_USM_ATOMIC_ACCESS;
        const pi_bitfield concurrent =
            PI_USM_CONCURRENT_ACCESS |
            (svm & CL_DEVICE_SVM_ATOMICS ? PI_USM_CONCURRENT_ATOMIC_ACCESS : 0);
        properties.device_usm = svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER ? access : 0;
        properties.host_usm = properties.shared_usm =
            svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER ? access | concurrent : 0;
        properties.system_usm = svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? access | concurrent : 0;
    }
}

// Before 3.0 the version says what a device has.
void add_memory_model(core::DeviceProperties &properties, cl_device_id id, unsigned version) {
    const cl_bitfield offered = version >= 300
                                    ? info<cl_bitfield>(id, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES)
                                : version >= 200 ? ~cl_bitfield{CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES}
                                                 : CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    if (!(offered & CL_DEVICE_ATOMIC_ORDER_SEQ_CST))
        properties.memory_orders &= ~PI_MEMORY_ORDER_SEQ_CST;
    if (!(offered & CL_DEVICE_ATOMIC_ORDER_ACQ_REL))
        properties.memory_orders = PI_MEMORY_ORDER_RELAXED;
    if (!(offered & CL_DEVICE_ATOMIC_SCOPE_DEVICE))
        properties.memory_scopes &= ~PI_MEMORY_SCOPE_DEVICE;
    if (offered & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)
        properties.memory_scopes |= PI_MEMORY_SCOPE_SYSTEM;
}

// Only what the shared checks need: most queries go straight to the driver.
core::DeviceProperties properties_of(const Platform &platform, cl_device_id id) {
    const unsigned version = usable_version(platform, id);
    core::DeviceProperties properties;
    properties.type =
        info<cl_device_type>(id, CL_DEVICE_TYPE) & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
    properties.name = cl.clGetDeviceInfo.text(id, CL_DEVICE_NAME);
    properties.driver_version = cl.clGetDeviceInfo.text(id, CL_DRIVER_VERSION);
    properties.extensions = extensions_of(id);
    if (platform.create_with_il() && (version >= 210 || has_extension(id, "cl_khr_il_program")))
        properties.il_version = cl.clGetDeviceInfo.text(id, CL_DEVICE_IL_VERSION);
    properties.max_allocation = info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    properties.local_memory_size = info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
    properties.max_group_size = info<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    std::vector<size_t> sizes = cl.clGetDeviceInfo.list<size_t>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    sizes.resize(3, 1);
    std::ranges::copy(sizes, properties.max_local_size.begin());
    if (info<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT)) {
        properties.max_image_2d = {info<size_t>(id, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                                   info<size_t>(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT), 1};
        properties.max_image_3d = {info<size_t>(id, CL_DEVICE_IMAGE3D_MAX_WIDTH),
                                   info<size_t>(id, CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                                   info<size_t>(id, CL_DEVICE_IMAGE3D_MAX_DEPTH)};
        properties.max_image_buffer_size = info<size_t>(id, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
        properties.max_image_array_size = info<size_t>(id, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    }
    if (has_extension(id, "cl_intel_required_subgroup_size"))
        properties.sub_group_sizes =
            cl.clGetDeviceInfo.list<size_t>(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    add_memory_model(properties, id, version);
    add_usm(properties, platform, id, version);
    return properties;
}

// Empty if the driver does not tell.
std::string pci_address_of(cl_device_id id) {
    std::array<cl_uint, 4> at{}; // domain, bus, device and function
    if (has_extension(id, "cl_khr_pci_bus_info")) {
        at = info<decltype(at)>(id, CL_DEVICE_PCI_BUS_INFO_KHR);
    } else if (has_extension(id, "cl_amd_device_attribute_query")) {
        constexpr cl_device_info topology_amd = 0x4037;
        constexpr uint8_t on_pci = 1;
        std::array<uint8_t, 24> topology{}; // a type, and the address in its last three bytes
        cl.clGetDeviceInfo.raw(id, topology_amd, sizeof topology, topology.data(), nullptr);
        if (topology[0] != on_pci)
            return "";
        at = {0, topology[21], topology[22], topology[23]};
    } else {
        return "";
    }
    return format("{:04x}:{:02x}:{:02x}.{:x}", at[0], at[1], at[2], at[3]);
}

// OpenCL 1.2's queries are the driver's, except where the plugin offers more or less than it does.
bool is_for_the_driver(pi_device_info query) {
    switch (query) {
    case PI_DEVICE_INFO_TYPE:
    case PI_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS:
    case PI_DEVICE_INFO_MAX_WORK_ITEM_SIZES:
    case PI_DEVICE_INFO_EXECUTION_CAPABILITIES:
    case PI_DEVICE_INFO_QUEUE_PROPERTIES:
    case PI_DEVICE_INFO_EXTENSIONS:
    case PI_DEVICE_INFO_PLATFORM: return false;
    case PI_DEVICE_INFO_LINKER_AVAILABLE:
    case PI_DEVICE_INFO_HALF_FP_CONFIG:
    case PI_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF:
    case PI_DEVICE_INFO_PRINTF_BUFFER_SIZE:
    case PI_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case PI_DEVICE_INFO_UUID: return true;
    default: return query >= PI_DEVICE_INFO_TYPE && query <= PI_DEVICE_INFO_OPENCL_C_VERSION;
    }
}

} // namespace

bool has_extension(cl_device_id id, std::string_view extension) {
    const std::string all = cl.clGetDeviceInfo.text(id, CL_DEVICE_EXTENSIONS);
    return std::ranges::count(split(all, ' '), extension) != 0;
}

Device::Device(Platform &platform, cl_device_id id)
    : core::Device(platform, properties_of(platform, id)), id_(id),
      has_sub_groups_(offers_sub_groups(platform, id)) {}

int64_t Device::clock_offset(int64_t least, int64_t most) {
    const std::lock_guard lock(mutex_);
    return clock_offset_ = std::max(least, std::min(clock_offset_, most));
}

void Device::describe(pi_device_info query, const core::Reply &reply) {
    if (size_t size = 0; is_for_the_driver(query) &&
                         cl.clGetDeviceInfo.raw(id_, query, 0, nullptr, &size) == CL_SUCCESS)
        reply.set_array(cl.clGetDeviceInfo.list<char>(id_, query));
    else if (query == PI_DEVICE_INFO_PCI_ADDRESS && !pci_address_of(id_).empty())
        reply.set_text(pci_address_of(id_));
    else if (query == PI_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
        reply.set<pi_bool>(PI_FALSE);
    else
        core::Device::describe(query, reply);
}

// A cached binary of an earlier version knows less about its types, and so is built again.
std::string Device::build_identity() const {
    return fields({core::Device::build_identity(), stored_binary_version});
}

// A driver's own format cannot be recognised without building it.
unsigned Device::rate_binary(std::string_view binary) const {
    return is_stored_binary(binary) ? 1 : 0;
}

void Device::check_binary(std::string_view binary) const {
    read_stored_binary(binary);
}

} // namespace pinion::opencl
