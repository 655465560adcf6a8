// A buffer or an image, which comes from its session's pool and goes back there, or a view of a
// part of such a buffer.
#pragma once

#include "runtime/sessions/session.h"

namespace pinion::runtime {

class Memory {
public:
    using Ptr = std::shared_ptr<Memory>;

    /// `contents` may be null.
    Memory(Session::Ptr session, const Shape &shape, const void *contents = nullptr);
    /// A view of `parent`, which is a buffer or another view.
    Memory(const Ptr &parent, size_t offset, size_t size);
    Memory(const Memory &) = delete;
    ~Memory();

    Session &session() const { return *session_; }
    const Shape &shape() const { return shape_; }
    pi_mem handle() const { return block_ ? block_->mem.get() : sub_buffer_.get(); }
    /// Where a view starts in the whole buffer, or 0.
    size_t origin() const { return origin_; }
    /// The handle, for the application to use on any queue. The block then never returns to the
    /// pool, which knows only the session's queues.
    pi_mem export_handle();

    /// The first `size` bytes as a part. For an image, that must be all of it.
    pinion_part first(size_t size) const;
    /// Checks the part against the extent, and gives the fields that were left 0 their defaults.
    pinion_part checked(pinion_part part) const;
    /// For these two, an order that is not the default needs a part that `is_async`.
    void read(void *host, const pinion_part &part, const Order &order = {}) const;
    void write(const void *host, const pinion_part &part, const Order &order = {}) const;
    void copy(size_t offset, const Memory &source, size_t source_offset, size_t size,
              const char *tag, const Order &order = {}) const;
    /// Fills `size` bytes from `offset` on, with a pattern that the plugin takes.
    void fill(const void *pattern, size_t pattern_size, size_t offset, size_t size,
              const Order &order = {}) const;

    void require_buffer(const char *name) const;

private:
    void transfer(bool is_read, char *host, pinion_part part, const Order &order) const;
    void stage(bool is_read, char *host, const pinion_part &part) const;
    void enqueue(bool is_read, char *host, const pinion_part &part, pi_queue queue,
                 pi_uint32 wait_count, const pi_event *wait_list, pi_event *event) const;

    Session::Ptr session_;
    Shape shape_;
    std::optional<Block> block_;
    // A view has these instead.
    Ptr whole_;
    size_t origin_ = 0;
    Held<pi_mem> sub_buffer_{nullptr, nullptr};
    std::atomic<bool> is_exported_ = false;
};

} // namespace pinion::runtime
