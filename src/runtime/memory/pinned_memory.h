// Memory of the host that a device can reach directly, so that a transfer needs no staging.
#pragma once

#include "runtime/sessions/session.h"

namespace pinion::runtime {

/// A mapped buffer, which is the one way to pinned memory that every driver has.
class PinnedMemory {
public:
    PinnedMemory(Session::Ptr session, size_t size);
    PinnedMemory(const PinnedMemory &) = delete;
    ~PinnedMemory();

    void *address() const { return address_; }

private:
    Session::Ptr session_;
    Held<pi_mem> buffer_;
    void *address_ = nullptr;
};

} // namespace pinion::runtime
