#include "cli/list.h"

#include "support/error.h"

#include <nlohmann/json.hpp>
#include <pinion/loader.h>

namespace pinion::cli {
namespace {

using Json = nlohmann::ordered_json;

// Reads one plugin's devices through its table. It may be foreign, so any call may fail.
class Survey {
public:
    explicit Survey(const pinion_plugin &plugin) : plugin_(plugin), pi_(*plugin.pi) {}

    void add_devices(Json &devices) const {
        for (pi_platform platform : list<pi_platform>("piPlatformsGet", pi_.piPlatformsGet)) {
            for (pi_device device :
                 list<pi_device>("piDevicesGet", pi_.piDevicesGet, platform, PI_DEVICE_TYPE_ALL)) {
                devices.push_back({
                    {"id", format("{}:{}", plugin_.name, devices.size())},
                    {"name", text(pi_.piDeviceGetInfo, device, PI_DEVICE_INFO_NAME)},
                    {"type", type_name(number<pi_device_type>(device, PI_DEVICE_INFO_TYPE))},
                    {"platform", text(pi_.piPlatformGetInfo, platform, PI_PLATFORM_INFO_NAME)},
                    {"vendor", text(pi_.piDeviceGetInfo, device, PI_DEVICE_INFO_VENDOR)},
                    {"driver", text(pi_.piDeviceGetInfo, device, PI_DEVICE_INFO_DRIVER_VERSION)},
                    {"compute_units", number<pi_uint32>(device, PI_DEVICE_INFO_MAX_COMPUTE_UNITS)},
                    {"memory", number<pi_uint64>(device, PI_DEVICE_INFO_GLOBAL_MEM_SIZE)},
                });
            }
        }
    }

    std::string absence_reason() const {
        const char *reason = "";
        if (PINION_HAS_EXTENSION(plugin_.ext, pinionPluginGetAbsenceReason))
            plugin_.ext->pinionPluginGetAbsenceReason(&reason);
        return *reason ? reason : "the plugin lists no device";
    }

private:
    static const char *type_name(pi_device_type type) {
        return type & PI_DEVICE_TYPE_GPU   ? "gpu"
               : type & PI_DEVICE_TYPE_CPU ? "cpu"
                                           : "accelerator";
    }

    template <class Handle, class Function, class... Args>
    static std::vector<Handle> list(const char *call, Function function, Args... arguments) {
        pi_uint32 count = 0;
        pi_result result = function(arguments..., 0, nullptr, &count);
        std::vector<Handle> handles(result == PI_SUCCESS ? count : 0);
        if (!handles.empty())
            result = function(arguments..., count, handles.data(), nullptr);
        if (result != PI_SUCCESS && result != PI_ERROR_DEVICE_NOT_FOUND)
            fail(result, "{} failed with code {}", call, pi_int32{result});
        return handles;
    }

    // An answer that the plugin withholds is shown as empty, or as 0.
    template <class Function, class Handle, class Query>
    static std::string text(Function function, Handle handle, Query query) {
        size_t size = 0;
        function(handle, query, 0, nullptr, &size);
        std::vector<char> answer(size + 1);
        function(handle, query, size, answer.data(), nullptr);
        return answer.data();
    }

    template <class T>
    T number(pi_device device, pi_device_info query) const {
        T answer = 0;
        pi_.piDeviceGetInfo(device, query, sizeof answer, &answer, nullptr);
        return answer;
    }

    const pinion_plugin &plugin_;
    const pi_function_table &pi_;
};

Json describe(const pinion_plugin &plugin) {
    constexpr const char *verdicts[] = {"loaded",       "not-found",     "not-loadable",
                                        "not-a-plugin", "wrong-version", "init-failed"};
    Json devices = Json::array();
    std::string reason = plugin.reason;
    if (plugin.pi) {
        try {
            const Survey survey(plugin);
            survey.add_devices(devices);
            if (devices.empty())
                reason = survey.absence_reason();
        } catch (const Error &error) {
            reason = error.what();
        }
    }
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
    pinion_loader *opened = nullptr;
    if (const pi_result result = pinion_loader_open(nullptr, &opened); result != PI_SUCCESS)
        fail(result, "{}", pinion_last_error());
    const std::unique_ptr<pinion_loader, decltype(&pinion_loader_close)> loader(
        opened, pinion_loader_close);

    Json plugins = Json::array();
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader.get(), i); ++i)
        plugins.push_back(describe(*plugin));
    if (as_json) {
        // A path need not be UTF-8.
        out << Json{{"plugins", plugins}}.dump(2, ' ', false, Json::error_handler_t::replace)
            << '\n';
        return;
    }
    for (const Json &plugin : plugins)
        print(out, plugin);
}

} // namespace pinion::cli
