#include "cli/devices.h"

namespace pinion::cli {
namespace {

template <class Handle, class Function, class... Args>
std::vector<Handle> list(const char *call, Function function, Args... arguments) {
    pi_uint32 count = 0;
    pi_result result = function(arguments..., 0, nullptr, &count);
    std::vector<Handle> handles(result == PI_SUCCESS ? count : 0);
    if (!handles.empty())
        result = function(arguments..., count, handles.data(), nullptr);
    if (result != PI_SUCCESS && result != PI_ERROR_DEVICE_NOT_FOUND)
        fail(result, "{} failed with code {}", call, pi_int32{result});
    return handles;
}

} // namespace

Loader open_loader() {
    pinion_loader *loader = nullptr;
    if (const pi_result result = pinion_loader_open(nullptr, &loader); result != PI_SUCCESS)
        fail(result, "{}", pinion_last_error());
    return {loader, pinion_loader_close};
}

std::vector<ListedDevice> devices_of(const pinion_plugin &plugin) {
    const pi_function_table &pi = *plugin.pi;
    std::vector<ListedDevice> devices;
    for (pi_platform platform : list<pi_platform>("piPlatformsGet", pi.piPlatformsGet))
        for (pi_device device :
             list<pi_device>("piDevicesGet", pi.piDevicesGet, platform, PI_DEVICE_TYPE_ALL))
            devices.push_back({format("{}:{}", plugin.name, devices.size()), platform, device});
    return devices;
}

} // namespace pinion::cli
