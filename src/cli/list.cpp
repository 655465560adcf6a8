#include "cli/list.h"

#include "cli/common.h"
#include "runtime/listing.h"

namespace pinion::cli {
namespace {

// An answer that the plugin withholds is shown as empty, or as 0.
Json describe(const runtime::PluginTable &pi, const runtime::ListedDevice &listed) {
    const auto text = [&](pi_device_info query) {
        return pi.text(pi.piDeviceGetInfo, listed.device, query);
    };
    const auto type =
        pi.value<pi_device_type>(pi.piDeviceGetInfo, listed.device, PI_DEVICE_INFO_TYPE);
    return {
        {"id", listed.id},
        {"name", text(PI_DEVICE_INFO_NAME)},
        {"type", type_name(type)},
        {"platform", pi.text(pi.piPlatformGetInfo, listed.platform, PI_PLATFORM_INFO_NAME)},
        {"vendor", text(PI_DEVICE_INFO_VENDOR)},
        {"driver", text(PI_DEVICE_INFO_DRIVER_VERSION)},
        {"compute_units",
         pi.value<pi_uint32>(pi.piDeviceGetInfo, listed.device, PI_DEVICE_INFO_MAX_COMPUTE_UNITS)},
        {"memory",
         pi.value<pi_uint64>(pi.piDeviceGetInfo, listed.device, PI_DEVICE_INFO_GLOBAL_MEM_SIZE)},
    };
}

Json describe(const pinion_plugin &plugin) {
    constexpr const char *verdicts[] = {"loaded",       "not-found",     "not-loadable",
                                        "not-a-plugin", "wrong-version", "init-failed"};
    const auto [listed, reason] = runtime::list_devices(plugin);
    Json devices = Json::array();
    for (const runtime::ListedDevice &device : listed)
        devices.push_back(describe(runtime::PluginTable(*plugin.pi, plugin.ext), device));
    return {
        {"name", plugin.name},       {"path", plugin.path}, {"verdict", verdicts[plugin.verdict]},
        {"version", plugin.version}, {"reason", reason},    {"devices", devices}};
}

void print(std::ostream &out, const Json &plugin) {
    const auto text = [](const Json &value) { return value.get<std::string>(); };
    for (const Json &device : plugin["devices"])
        out << format("{:<12} {}  {}, {} units, {:.1f} GiB\n", text(device["id"]),
                      text(device["type"]), text(device["name"]),
                      device["compute_units"].get<unsigned>(),
                      device["memory"].get<double>() / (1 << 30));
    if (plugin["verdict"] != "loaded")
        out << format("{:<12} not loaded: {}: {}\n", text(plugin["name"]), text(plugin["path"]),
                      text(plugin["reason"]));
    else if (!text(plugin["reason"]).empty())
        out << format("{:<12} no device: {}\n", text(plugin["name"]), text(plugin["reason"]));
}

} // namespace

void list_plugins(std::ostream &out, bool as_json) {
    const runtime::Loader loader = runtime::open_loader();
    Json plugins = Json::array();
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader.get(), i); ++i)
        plugins.push_back(describe(*plugin));
    if (as_json) {
        out << text_of({{"plugins", plugins}}) << '\n';
        return;
    }
    for (const Json &plugin : plugins)
        print(out, plugin);
}

} // namespace pinion::cli
