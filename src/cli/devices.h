// The plugins and their devices, for the commands that go through them all.
#pragma once

#include "runtime/table.h"

#include <pinion/loader.h>

namespace pinion::cli {

using Loader = std::unique_ptr<pinion_loader, void (*)(pinion_loader *)>;
Loader open_loader();

struct ListedDevice {
    std::string id; // such as "cuda:1"
    pi_platform platform;
    pi_device device;
};
/// Of a plugin that is loaded. It may be foreign, so this may throw.
std::vector<ListedDevice> devices_of(const pinion_plugin &plugin);

} // namespace pinion::cli
