// A list of places in rings, and copying between them and a packed buffer.
#pragma once

#include "runtime/rings/ring.h"

namespace pinion::runtime {

class Halo {
public:
    Halo(Session::Ptr session, std::span<const size_t> indices);

    void exchange(bool is_gather, Ring &ring, const Memory &packed, size_t first);

private:
    struct Run {
        size_t start, length;
    };

    const Kernel &kernel_for(bool is_gather, size_t word_size);

    Session::Ptr session_;
    size_t count_;
    size_t end_ = 0; // past the highest index
    // A few runs of consecutive places are plain copies. More take a kernel, if one can be built.
    std::vector<Run> runs_;
    std::optional<Memory> indices_;

    std::mutex mutex_;
    std::map<size_t, std::shared_ptr<BuiltProgram>> programs_; // by the size of their words
};

} // namespace pinion::runtime
