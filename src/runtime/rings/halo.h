// A halo: a list of indices into a ring, whose elements are gathered into a packed buffer or
// scattered from one.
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
    // A few runs of consecutive indices are enqueued as copies. With more, and a device that has a
    // compiler, a kernel reads `indices_` instead.
    std::vector<Run> runs_;
    std::optional<Memory> indices_;

    std::mutex mutex_;
    std::map<size_t, std::shared_ptr<BuiltProgram>> programs_; // by the bytes copied at a time
};

} // namespace pinion::runtime
