// The list of per-device settings, and their values for one device.
#pragma once

#include <pinion/device.h>

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace pinion::runtime {

/// `text`, quoted and escaped for TOML.
std::string toml_string(const std::string &text);

/// The values in effect for one device, and where each came from.
class Settings {
public:
    using Value = std::variant<bool, uint32_t, std::string>;
    struct Entry {
        Value value;
        std::string source;
    };
    using Entries = std::map<std::string, Entry, std::less<>>;

    /// A setting that `given` lacks gets its default. That of the headroom depends on
    /// `memory_size`.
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

/// Describes one setting. The alternatives of `member` are in the order of Settings::Value.
struct SettingField {
    using Values = pinion_device_settings;

    const char *name;
    std::variant<bool Values::*, uint32_t Values::*, const char * Values::*> member;
    Settings::Value by_default;
    const char *description;
    uint32_t least = 0;
    uint32_t most = 0;
};

const std::vector<SettingField> &setting_fields();

} // namespace pinion::runtime
