// The devices of one plugin, under the IDs by which users know them.
#pragma once

#include "runtime/plugin_table.h"

#include <pinion/loader.h>

namespace pinion::runtime {

struct ListedDevice {
    std::string id; // such as "cuda:1"
    pi_platform platform;
    pi_device device;
};

struct Listing {
    std::vector<ListedDevice> devices;
    std::string reason; // why there are none, or why the plugin was not loaded
};

/// A failure of the plugin becomes the reason of an empty listing.
inline Listing list_devices(const pinion_plugin &plugin) try {
    if (!plugin.pi)
        return {{}, plugin.reason};
    const PluginTable pi(*plugin.pi, plugin.ext);
    const auto list = [&]<class Handle>(std::vector<Handle> handles, const char *call,
                                        auto function, auto... arguments) {
        pi_uint32 count = 0;
        pi_result result = function(arguments..., 0, nullptr, &count);
        handles.resize(result == PI_SUCCESS ? count : 0);
        if (!handles.empty())
            result = function(arguments..., count, handles.data(), nullptr);
        pi.check(result == PI_ERROR_DEVICE_NOT_FOUND ? PI_SUCCESS : result, call);
        return handles;
    };
    Listing listing;
    for (pi_platform platform :
         list(std::vector<pi_platform>(), "piPlatformsGet", pi.piPlatformsGet))
        for (pi_device device : list(std::vector<pi_device>(), "piDevicesGet", pi.piDevicesGet,
                                     platform, PI_DEVICE_TYPE_ALL))
            listing.devices.push_back(
                {format("{}:{}", plugin.name, listing.devices.size()), platform, device});
    if (const char *reason = ""; listing.devices.empty()) {
        if (pi.pinionPluginGetAbsenceReason)
            pi.pinionPluginGetAbsenceReason(&reason);
        listing.reason = *reason ? reason : "the plugin lists no device";
    }
    return listing;
} catch (const Error &error) {
    return {{}, error.what()};
}

using Loader = std::unique_ptr<pinion_loader, void (*)(pinion_loader *)>;

/// `plugins` is a list in the form of PINION_PLUGINS, or null for that variable itself.
inline Loader open_loader(const char *plugins = nullptr) {
    const pinion_loader_options options{sizeof options, plugins};
    pinion_loader *loader = nullptr;
    if (const pi_result result = pinion_loader_open(&options, &loader); result != PI_SUCCESS)
        fail(result, "{}", pinion_last_error());
    return {loader, pinion_loader_close};
}

} // namespace pinion::runtime
