// The settings that a device has, and their values for one.
#pragma once

#include <pinion/device.h>

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace pinion::runtime {

/// As a string of TOML.
std::string toml_string(const std::string &text);

/// What holds for one device, and where each value came from.
class Settings {
public:
    using Value = std::variant<bool, uint32_t, std::string>;
    struct Entry {
        Value value;
        std::string source;
    };
    using Entries = std::map<std::string, Entry, std::less<>>;

    /// What `given` lacks has its default.
    Settings(const Entries &given, uint64_t memory_size);
    Settings(const Settings &) = delete;

    const pinion_device_settings &values() const { return values_; }
    const std::vector<pinion_setting> &list() const { return list_; }

private:
    Entries entries_;
    std::map<std::string, std::string> shown_;
    pinion_device_settings values_{};
    std::vector<pinion_setting> list_;
};

struct SettingField {
    using Values = pinion_device_settings;

    const char *name;
    std::variant<bool Values::*, uint32_t Values::*, const char * Values::*> member; // as in Value
    Settings::Value by_default;
    const char *description;
    uint32_t least = 0;
    uint32_t most = 0;
};

const std::vector<SettingField> &setting_fields();

} // namespace pinion::runtime
