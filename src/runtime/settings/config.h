// The settings file. docs/devices.md describes it.
#pragma once

#include "runtime/settings/device_settings.h"

#include <functional>

namespace pinion::runtime {

using Notify = std::function<void(const std::string &)>;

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
