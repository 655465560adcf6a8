#include "cli/config.h"

#include "cli/common.h"
#include "support/file.h"

#include <filesystem>
#include <span>

namespace pinion::cli {
namespace {

template <class Item>
std::vector<const Item *> all(const Item *(*get)(const pinion_device_manager *, size_t),
                              const Manager &manager) {
    std::vector<const Item *> items;
    while (const Item *item = get(manager, items.size()))
        items.push_back(item);
    return items;
}

std::span<const pinion_setting> settings_of(const pinion_device_info &device) {
    return {device.setting_list, device.setting_count};
}

// Replaces control characters, so that the text cannot end the TOML comment that it goes into.
std::string on_one_line(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return text;
}

std::string header_of(const pinion_device_info &device) {
    return format("\n[device.{}] # {}, {}\n", device.identity, device.id, on_one_line(device.name));
}

std::string line_of(const std::string &key, const pinion_setting &setting) {
    return format("{:<31} # {}\n", format("{} = {}", key, setting.value),
                  on_one_line(setting.source));
}

// A setting's value is a TOML boolean, number or string, which also parses as JSON.
Json json_of(const Manager &manager) {
    const auto described = [](const pinion_setting &setting) {
        return Json{{"value", Json::parse(setting.value, nullptr, false)},
                    {"source", setting.source}};
    };
    Json devices = Json::array();
    for (const pinion_device_info *device : all(pinion_device_manager_get_info, manager)) {
        Json settings;
        for (const pinion_setting &setting : settings_of(*device))
            settings[setting.name] = described(setting);
        devices.push_back(
            {{"id", device->id}, {"identity", device->identity}, {"settings", settings}});
    }
    Json lists = Json::object();
    for (const pinion_setting *list : all(pinion_device_manager_get_list, manager))
        lists[list->name] = described(*list);
    return {{"file", pinion_device_manager_get_config(manager)},
            {"devices", devices},
            {"lists", lists},
            {"problems", manager.notices}};
}

} // namespace

bool show_config(std::ostream &out, std::ostream &problems, bool as_json) {
    const Manager manager;
    if (as_json) {
        out << text_of(json_of(manager)) << '\n';
        return manager.notices.empty();
    }
    const std::string path = pinion_device_manager_get_config(manager);
    std::error_code error;
    out << format("# {}{}\nversion = 1\n",
                  path.empty() ? "There is no home for a file" : on_one_line(path),
                  path.empty() || std::filesystem::exists(path, error)
                      ? ""
                      : " does not exist; `pinion config --init` starts it");
    for (const pinion_device_info *device : all(pinion_device_manager_get_info, manager)) {
        out << header_of(*device);
        for (const pinion_setting &setting : settings_of(*device))
            out << line_of(setting.name, setting);
    }
    const char *header = "\n[lists]\n";
    for (const pinion_setting *list : all(pinion_device_manager_get_list, manager))
        out << std::exchange(header, "") << line_of(text_of(list->name), *list);
    for (const std::string &notice : manager.notices)
        problems << "pinion: " << notice << '\n';
    return manager.notices.empty();
}

void create_config(std::ostream &out) {
    const Manager manager;
    const std::filesystem::path path = pinion_device_manager_get_config(manager);
    if (path.empty())
        fail(PI_ERROR_INVALID_VALUE, "none of PINION_CONFIG, XDG_CONFIG_HOME and HOME is set");
    std::string text =
        "# Pinion's settings. Take the # off a line to use it. `pinion config` shows "
        "what is in effect.\nversion = 1\n\n[defaults] # for every device\n";
    const auto devices = all(pinion_device_manager_get_info, manager);
    if (!devices.empty())
        for (const pinion_setting &setting : settings_of(*devices.front()))
            text +=
                format("\n## {}\n# {} = {}\n", setting.description, setting.name, setting.value);
    for (const pinion_device_info *device : devices)
        text += header_of(*device) + "## Any of the settings above, for this device alone.\n";
    text += "\n[lists]\n## Priority lists, by the names that applications give them.\n"
            "# export = \"!0,*\"\n";
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    File::create(path, 0666).write(text);
    out << format("Wrote {}\n", path.native());
}

} // namespace pinion::cli
