// One candidate's way from a file to a verdict.
#pragma once

#include "loader/candidates.h"

#include <pinion/loader.h>

namespace pinion::loader {

class OpenedPlugin {
public:
    /// Whatever is wrong with the candidate ends up in the verdict.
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
