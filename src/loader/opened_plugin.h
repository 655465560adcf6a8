// Loads and initialises one candidate plugin, and records whether that worked.
#pragma once

#include "loader/candidates.h"

#include <pinion/loader.h>

namespace pinion::loader {

class OpenedPlugin {
public:
    /// A candidate that cannot be loaded does not throw: the record's verdict says why.
    explicit OpenedPlugin(Candidate candidate);
    OpenedPlugin(const OpenedPlugin &) = delete;
    ~OpenedPlugin();

    const pinion_plugin &record() const { return record_; }

private:
    pinion_verdict open();

    Candidate candidate_;
    std::string reason_;
    std::string version_;
    pi_function_table table_{};
    pinion_plugin record_{};
};

} // namespace pinion::loader
