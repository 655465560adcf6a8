// A buffer or an image, which comes from its session's pool and goes back there.
#pragma once

#include "runtime/sessions/session.h"

namespace pinion::runtime {

class Memory {
public:
    using Ptr = std::shared_ptr<Memory>;

    /// `contents` may be null.
    Memory(Session::Ptr session, const Shape &shape, const void *contents = nullptr);
    Memory(const Memory &) = delete;
    ~Memory();

    Session &session() const { return *session_; }
    const Shape &shape() const { return block_.shape; }
    pi_mem handle() const { return block_.mem.get(); }
    /// The handle, for the application to use on any queue. The block then never returns to the
    /// pool, whose reuse is safe on one queue only.
    pi_mem export_handle();

    /// The first `size` bytes as a part. For an image, that must be all of it.
    pinion_part first(size_t size) const;
    /// Checks the part against the extent, and gives the fields that were left 0 their defaults.
    pinion_part checked(pinion_part part) const;
    void read(void *host, const pinion_part &part) const;
    void write(const void *host, const pinion_part &part) const;
    void copy(size_t offset, const Memory &source, size_t source_offset, size_t size,
              const char *tag) const;
    void fill(const void *pattern, size_t pattern_size) const;

    void require_buffer(const char *name) const;

private:
    void transfer(bool is_read, char *host, pinion_part part) const;
    void stage(bool is_read, char *host, const pinion_part &part) const;
    void enqueue(bool is_read, char *host, const pinion_part &part, pi_event *event) const;

    Session::Ptr session_;
    Block block_;
    std::atomic<bool> is_exported_ = false;
};

} // namespace pinion::runtime
