#include "front/cl/extensions.h"

#include <algorithm>

namespace pinion::front::cl {
namespace {

bool answers(Device &device, pi_device_info query) {
    try {
        device.describe(query, Reply(0, nullptr, nullptr));
        return true;
    } catch (const Error &) {
        return false;
    }
}

} // namespace

cl_name_version named_version(std::string_view name, cl_version version) {
    cl_name_version entry{version, ""};
    name.copy(entry.name, sizeof entry.name - 1);
    return entry;
}

bool has_name(const NamedVersions &list, std::string_view name) {
    return std::ranges::any_of(list,
                               [&](const cl_name_version &entry) { return entry.name == name; });
}

std::string names_of(const NamedVersions &list) {
    std::vector<std::string> names;
    for (const cl_name_version &entry : list)
        names.emplace_back(entry.name);
    return join(names, " ");
}

NamedVersions extensions_of(Device &device) {
    NamedVersions list;
    for (const std::string_view name : split(device.properties().extensions, ' '))
        if (name.starts_with("cl_"))
            list.push_back(named_version(name));
    for (const char *name : {"cl_khr_create_command_queue", "cl_khr_extended_versioning",
                             "cl_intel_unified_shared_memory"})
        list.push_back(named_version(name));
    list.push_back(named_version("cl_khr_command_buffer", PINION_CL_COMMAND_BUFFER_REVISION));
    list.push_back(named_version("cl_khr_command_buffer_mutable_dispatch",
                                 PINION_CL_MUTABLE_DISPATCH_REVISION));
    if (answers(device, PI_DEVICE_INFO_UUID))
        list.push_back(named_version("cl_khr_device_uuid"));
    if (answers(device, PI_DEVICE_INFO_PCI_ADDRESS))
        list.push_back(named_version("cl_khr_pci_bus_info"));
    return list;
}

} // namespace pinion::front::cl
