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

    /// The file's path, from PINION_CONFIG or else XDG's rules. Empty if there is no home folder.
    static std::string default_path();

    // Each text that is read overrides the earlier ones. A bad field is reported to `notify` and
    // ignored, and the others still apply.
    void read_text(std::string_view text, const std::string &origin, const Notify &notify);
    /// A missing file is reported only if it `is_required`.
    void read_file(const std::string &path, bool is_required, const Notify &notify);

    /// The settings given for a device, which has an identity in each plugin that shows it. An
    /// earlier identity overrides a later one, and each overrides [defaults].
    Settings::Entries entries_for(const std::vector<std::string> &identities) const;
    const std::map<std::string, List> &lists() const { return lists_; }

private:
    /// What one text has set.
    struct Layer {
        Settings::Entries defaults;
        std::map<std::string, Settings::Entries> devices;
    };

    std::vector<Layer> layers_;
    std::map<std::string, List> lists_;
};

} // namespace pinion::runtime
