#include "runtime/memory/memory.h"

#include "support/arithmetic.h"

namespace pinion::runtime {

Memory::Memory(Session::Ptr session, const Shape &shape, const void *contents)
    : session_(std::move(session)), shape_(shape),
      block_(session_->with_health_check([&] { return session_->pool().take(shape); })) {
    if (contents)
        write(contents, first(shape.size()));
}

Memory::Memory(const Ptr &parent, size_t offset, size_t size)
    : session_(parent->session_), shape_(Shape::of_buffer(size)),
      whole_(parent->whole_ ? parent->whole_ : parent), origin_(parent->origin_ + offset),
      sub_buffer_(nullptr, session_->pi().piMemRelease) {
    if (size == 0 || saturating_add(offset, size) > parent->shape().size())
        fail(PI_ERROR_INVALID_VALUE, "{} bytes from {} on are no part of a buffer of {} bytes",
             size, offset, parent->shape().size());
    pi_buffer_region_struct region{origin_, size};
    pi_mem made = nullptr;
    PINION_CALL(session_->pi(), piMemBufferPartition, whole_->handle(), 0,
                PI_BUFFER_CREATE_TYPE_REGION, &region, &made);
    sub_buffer_.reset(made);
}

Memory::~Memory() {
    if (block_ && !is_exported_ && !*session_->failure())
        session_->recycle(std::move(*block_));
}

pi_mem Memory::export_handle() {
    (whole_ ? *whole_ : *this).is_exported_ = true;
    return handle();
}

void Memory::require_buffer(const char *name) const {
    if (shape().is_image())
        fail(PI_ERROR_INVALID_MEM_OBJECT, "{} is an image, not a buffer", name);
}

pinion_part Memory::first(size_t size) const {
    if (!shape().is_image())
        return {.extent = {size}};
    if (size != shape().size())
        fail(PI_ERROR_INVALID_VALUE, "size is {}, but the image has {} bytes", size,
             shape().size());
    const auto [width, height, depth] = shape().extent;
    return {.extent = {width, height, depth}};
}

pinion_part Memory::checked(pinion_part part) const {
    for (size_t d = 0; d < 3; ++d) {
        part.extent[d] = std::max<size_t>(part.extent[d], d == 0 ? 0 : 1);
        if (saturating_add(part.origin[d], part.extent[d]) > shape().extent[d])
            fail(PI_ERROR_INVALID_VALUE, "{} {} from {} on run past the {} of the {}{}",
                 part.extent[d], shape().is_image() ? "pixels" : "bytes", part.origin[d],
                 shape().extent[d], shape().is_image() ? "image" : "buffer",
                 d == 0 ? "" : format(" in dimension {}", d));
    }
    const auto complete = [](size_t &pitch, size_t least, const char *name) {
        if (pitch != 0 && pitch < least)
            fail(PI_ERROR_INVALID_VALUE, "{} is {}, but must be at least {}", name, pitch, least);
        pitch = std::max(pitch, least);
    };
    complete(part.row_pitch, part.extent[0] * shape().pixel_size, "row_pitch");
    complete(part.slice_pitch, saturating_multiply(part.row_pitch, part.extent[1]), "slice_pitch");
    return part;
}

void Memory::enqueue(bool is_read, char *host, const pinion_part &part, pi_queue queue,
                     pi_uint32 wait_count, const pi_event *wait_list, pi_event *event) const {
    const PluginContext &pi = session_->pi();
    const auto put = [&](const char *name, auto function, auto... box) {
        pi.check(function(queue, handle(), part.is_async ? PI_FALSE : PI_TRUE, box..., host,
                          wait_count, wait_list, event),
                 name);
    };
    pi_image_offset_struct origin{part.origin[0], part.origin[1], part.origin[2]};
    pi_image_region_struct region{part.extent[0], part.extent[1], part.extent[2]};
    const size_t slice_pitch = shape().type == PI_MEM_TYPE_IMAGE3D ? part.slice_pitch : 0;
    if (shape().is_image() && is_read)
        put("reading", pi.piEnqueueMemImageRead, &origin, &region, part.row_pitch, slice_pitch);
    else if (shape().is_image())
        put("writing", pi.piEnqueueMemImageWrite, &origin, &region, part.row_pitch, slice_pitch);
    else if (is_read)
        put("reading", pi.piEnqueueMemBufferRead, origin.x, region.width);
    else
        put("writing", pi.piEnqueueMemBufferWrite, origin.x, region.width);
}

// Transfers through the session's staging buffer, in pieces of whole rows where those fit.
void Memory::stage(bool is_read, char *host, const pinion_part &part) const {
    const size_t pixel = shape().pixel_size;
    const size_t width = std::min(part.extent[0], StagingBuffer::piece_size / pixel);
    const size_t rows = StagingBuffer::piece_size / (width * pixel);
    std::vector<std::pair<pinion_part, char *>> pieces;
    for (size_t z = 0; z < part.extent[2]; ++z)
        for (size_t y = 0; y < part.extent[1]; y += rows)
            for (size_t x = 0; x < part.extent[0]; x += width)
                pieces.emplace_back(
                    checked({.origin = {part.origin[0] + x, part.origin[1] + y, part.origin[2] + z},
                             .extent = {std::min(width, part.extent[0] - x),
                                        std::min(rows, part.extent[1] - y)},
                             .is_async = true}),
                    host + x * pixel + y * part.row_pitch + z * part.slice_pitch);

    const auto on_host = [&](size_t index, char *pinned) {
        const auto &[piece, own] = pieces[index];
        for (size_t y = 0; y < piece.extent[1]; ++y, pinned += piece.row_pitch) {
            char *row = own + y * part.row_pitch;
            std::memcpy(is_read ? row : pinned, is_read ? pinned : row, piece.row_pitch);
        }
    };
    const auto on_device = [&](size_t index, char *pinned, pi_event *event) {
        session_->submit(part.tag, [&](pi_event *logged) {
            enqueue(is_read, pinned, pieces[index].first, session_->queue(), 0, nullptr, event);
            if (logged && session_->pi().piEventRetain(*event) == PI_SUCCESS)
                *logged = *event;
        });
    };
    session_->with_health_check(
        [&] { session_->staging().transfer(pieces.size(), is_read, on_host, on_device); });
}

void Memory::transfer(bool is_read, char *host, pinion_part part, const Order &order) const {
    part = checked(part);
    if (!part.tag)
        part.tag = is_read ? "read" : "write";
    if (part.extent[0] == 0)
        return order.is_default() ? void() : session_->mark(order);
    if (!host)
        fail(PI_ERROR_INVALID_VALUE, "host is null");
    if (session_->settings().pinned_transfers && !part.is_async)
        stage(is_read, host, part);
    else
        session_->submit(part.tag, order,
                         [&](auto... place) { enqueue(is_read, host, part, place...); });
    if (is_read && !part.is_async)
        session_->check_earlier_commands();
}

void Memory::read(void *host, const pinion_part &part, const Order &order) const {
    transfer(true, static_cast<char *>(host), part, order);
}

void Memory::write(const void *host, const pinion_part &part, const Order &order) const {
    transfer(false, static_cast<char *>(const_cast<void *>(host)), part, order);
}

void Memory::copy(size_t offset, const Memory &source, size_t source_offset, size_t size,
                  const char *tag, const Order &order) const {
    session_->require_same(source.session(), "source");
    session_->submit(tag, order, [&](pi_queue queue, auto... events) {
        PINION_CALL(session_->pi(), piEnqueueMemBufferCopy, queue, source.handle(), handle(),
                    source_offset, offset, size, events...);
    });
}

void Memory::fill(const void *pattern, size_t pattern_size, size_t offset, size_t size,
                  const Order &order) const {
    session_->submit("fill", order, [&](pi_queue queue, auto... events) {
        PINION_CALL(session_->pi(), piEnqueueMemBufferFill, queue, handle(), pattern, pattern_size,
                    offset, size, events...);
    });
}

} // namespace pinion::runtime
