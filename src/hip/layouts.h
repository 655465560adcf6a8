// The structs that HIP 6 changed, in both forms, so that one binary serves HIP 5 to 7 whichever
// header it was built with. The interop tests compare them with the headers of both.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pinion::hip {

/// hipDeviceAttributeVirtualMemoryManagementSupported, which HIP 5.2 lacks.
inline constexpr int virtual_memory_attribute = 89;

/// hipMemoryType.
struct MemoryTypes {
    int host, device, array;
};
inline constexpr MemoryTypes memory_types_5{0, 1, 2};
inline constexpr MemoryTypes memory_types_6{1, 2, 10};

/// hipDeviceProp_t, of which only gcnArchName is read.
template <size_t size, size_t name_offset>
struct alignas(8) DeviceProperties {
    char before[name_offset];
    char architecture[256];
    char after[size - name_offset - 256];
};
using DeviceProperties5 = DeviceProperties<792, 396>;
using DeviceProperties6 = DeviceProperties<1472, 1160>;

/// HIP_MEMCPY3D.
template <class Size>
struct BoxCopy {
    struct Side {
        Size x, y, z, level;
        int type;
        void *host, *device, *array;
        Size row_pitch, rows_per_slice;
    };
    Side source, target;
    Size width, height, depth;
};
using BoxCopy5 = BoxCopy<uint32_t>;
using BoxCopy6 = BoxCopy<size_t>;

/// hipPointerAttribute_t, whose first field was renamed.
struct PointerAttributes {
    int type;
    int ordinal;
    void *on_device, *on_host;
    int is_managed;
    unsigned flags;
};

} // namespace pinion::hip
