// Calls on devices. The core answers the queries that PI has under the same number and meaning.
#include "formats/checksum.h"
#include "formats/language.h"
#include "front/cl/command_buffer.h"
#include "front/cl/extensions.h"
#include "front/cl/platform.h"
#include "front/cl/svm.h"
#include "support/clock.h"

#include <sstream>

namespace pinion::front::cl {
namespace {

// cl_ext_float_atomics, which Debian 12's headers lack. Its bits are load and store, add, and min
// and max, for global memory and then for local memory.
enum : cl_device_info { float_atomics_query = 0x4231, double_atomics_query, half_atomics_query };
constexpr cl_bitfield all_float_atomics = 0x7 | 0x7 << 16;

NamedVersions language_features() {
    NamedVersions features;
    for (const std::string_view name : split(PINION_OPENCL_FEATURES, ' '))
        features.push_back(named_version(name, numeric_version));
    return features;
}

// Each is written as in "SPIR-V_1.2".
NamedVersions il_versions(const Device &device) {
    NamedVersions versions;
    for (const std::string_view text : split(device.properties().il_version, ' ')) {
        const auto digit = [&](size_t from_end) { return text[text.size() - from_end] - '0'; };
        versions.push_back(
            named_version(text.substr(0, text.find('_')), CL_MAKE_VERSION(digit(3), digit(1), 0)));
    }
    return versions;
}

// The core has it as in "0000:3b:00.0".
cl_device_pci_bus_info_khr pci_address(Device &device) {
    char text[256] = "";
    device.describe(PI_DEVICE_INFO_PCI_ADDRESS, Reply(sizeof text, text, nullptr));
    cl_device_pci_bus_info_khr address{};
    char separator = 0;
    std::istringstream(text) >> std::hex >> address.pci_domain >> separator >> address.pci_bus >>
        separator >> address.pci_device >> separator >> address.pci_function;
    return address;
}

bool describe_identity(Device &device, cl_device_info query, const Reply &reply) {
    switch (query) {
    case CL_DEVICE_PLATFORM: reply.set<cl_platform_id>(handle_of(device.platform())); break;
    // Programs take this for the maker of the compiler: told NVIDIA, darktable uses inline PTX. The
    // maker of the hardware is in CL_DEVICE_VENDOR_ID.
    case CL_DEVICE_VENDOR: reply.set_text("Pinion"); break;
    case CL_DEVICE_VERSION: reply.set_text(version_text); break;
    case CL_DEVICE_NUMERIC_VERSION: reply.set<cl_version>(numeric_version); break;
    case CL_DEVICE_EXTENSIONS: reply.set_text(names_of(extensions_of(device))); break;
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: reply.set_array(extensions_of(device)); break;
    case CL_DEVICE_ILS_WITH_VERSION: reply.set_array(il_versions(device)); break;
    case CL_DEVICE_OPENCL_C_FEATURES: reply.set_array(language_features()); break;
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
        reply.set<cl_version>(CL_MAKE_VERSION(1, 2, 0));
        break;
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        reply.set_array(NamedVersions{named_version("OpenCL C", CL_MAKE_VERSION(1, 0, 0)),
                                      named_version("OpenCL C", CL_MAKE_VERSION(1, 1, 0)),
                                      named_version("OpenCL C", CL_MAKE_VERSION(1, 2, 0)),
                                      named_version("OpenCL C", numeric_version)});
        break;
    // Khronos has certified no version, which drivers say with this date.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: reply.set_text("v0000-01-01-00"); break;
    case CL_DRIVER_UUID_KHR:
        reply.set_bytes(digest_of(version_text).data(), CL_UUID_SIZE_KHR);
        break;
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        reply.set<cl_device_pci_bus_info_khr>(pci_address(device));
        break;
    default: return false;
    }
    return true;
}

bool describe_capability(Device &device, cl_device_info query, const Reply &reply) {
    constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                         CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    constexpr cl_device_atomic_capabilities atomics =
        CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
        CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    const DeviceProperties &properties = device.properties();
    switch (query) {
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG: reply.set<cl_device_fp_config>(ieee); break;
    case CL_DEVICE_SINGLE_FP_CONFIG:
        reply.set<cl_device_fp_config>(
            ieee |
            (properties.type == PI_DEVICE_TYPE_CPU ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0));
        break;
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: reply.set<cl_bitfield>(atomics); break;
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        reply.set<cl_bitfield>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
        break;
    case float_atomics_query:
    case double_atomics_query:
    case half_atomics_query: reply.set<cl_bitfield>(all_float_atomics); break;
    case CL_DEVICE_SVM_CAPABILITIES: reply.set<cl_bitfield>(svm_capabilities(device)); break;
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: reply.set<cl_bool>(CL_TRUE); break;
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: reply.set<size_t>(1 << 20); break;
    // Any buffer will do for a constant argument. But other drivers report a few MiB at most, so
    // programs keep this in an int, or allocate it several times over.
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        reply.set<cl_ulong>(std::min<uint64_t>(properties.max_allocation, 64 << 20));
        break;
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: reply.set<cl_uint>(sizeof(cl_long16)); break;
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        reply.set<size_t>(properties.vector_bytes != 0 ? properties.vector_bytes / sizeof(float)
                                                       : properties.sub_group_sizes.front());
        break;
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
        device.describe(PI_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS, reply);
        break;
    // 0 stands for the type's own alignment.
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: reply.set<cl_uint>(0); break;
    default: return false;
    }
    return true;
}

// False, 0 or empty, in the size that the query calls for.
bool describe_absence(cl_device_info query, const Reply &reply) {
    switch (query) {
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT: // these two are for 2D images made of buffers
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_NODE_MASK_KHR: reply.set<cl_uint>(0); break;
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_LUID_KHR: reply.set<cl_ulong>(0); break;
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: reply.claim(0); break;
    default: return false;
    }
    return true;
}

bool is_shared_with_pi(cl_device_info query) {
    return (query >= CL_DEVICE_TYPE && query <= CL_DEVICE_UUID_KHR) ||
           query == CL_DEVICE_SUB_GROUP_SIZES_INTEL ||
           (query >= CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL &&
            query <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL);
}

void clGetDeviceInfo(Device &device, cl_device_info query, Reply reply) {
    if (describe_identity(device, query, reply) || describe_capability(device, query, reply) ||
        describe_command_buffers(query, reply) || describe_absence(query, reply))
        return;
    if (!is_shared_with_pi(query))
        unknown_query(query);
    device.describe(static_cast<pi_device_info>(query), reply);
}

// Every device is a root device, which its platform keeps alive.
void keep_root_device(Device & /*device*/) {}

void clGetDeviceAndHostTimer(Device &device, cl_ulong &device_time, cl_ulong &host) {
    device_time = device.time();
    host = host_time();
}

void clGetHostTimer(Device & /*device*/, cl_ulong &host) {
    host = host_time();
}

} // namespace

void bind_devices(Table &table) {
    PINION_CL_BIND(clGetDeviceInfo, device, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clRetainDevice, keep_root_device, device);
    PINION_CL_BIND_AS(clReleaseDevice, keep_root_device, device);
    PINION_CL_BIND_AS(clRetainDeviceEXT, keep_root_device, device);
    PINION_CL_BIND_AS(clReleaseDeviceEXT, keep_root_device, device);
    PINION_CL_BIND(clGetDeviceAndHostTimer, device, device_timestamp, host_timestamp);
    PINION_CL_BIND(clGetHostTimer, device, host_timestamp);
}

} // namespace pinion::front::cl
