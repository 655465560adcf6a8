// The settings file. docs/devices.md describes it.
#pragma once

#include <pinion/device.h>

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace pinion::runtime {

using Notify = std::function<void(const std::string &)>;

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

class Config {
public:
    struct List {
        std::string text;
        std::string source;
    };

    /// From PINION_CONFIG, or else XDG's rules. Empty if there is no home.
    static std::string default_path();

    // What is read later overrides the rest. A fault goes to `notify`, and costs only its field.
    void read_text(std::string_view text, const std::string &origin, const Notify &notify);
    /// A file that does not exist is no fault, unless it `is_required`.
    void read_file(const std::string &path, bool is_required, const Notify &notify);

    /// For a device that has all of these identities, of which the first counts most.
    Settings::Entries entries_for(const std::vector<std::string> &identities) const;
    const std::map<std::string, List> &lists() const { return lists_; }

private:
    struct Layer {
        Settings::Entries defaults;
        std::map<std::string, Settings::Entries> devices;
    };

    std::vector<Layer> layers_;
    std::map<std::string, List> lists_;
};

} // namespace pinion::runtime
