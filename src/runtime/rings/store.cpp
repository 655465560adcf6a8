#include "runtime/rings/store.h"

namespace pinion::runtime {
namespace {

class MappedStore final : public RingStore {
public:
    MappedStore(Session::Ptr session, size_t size)
        : session_(std::move(session)), size_(size), base_(nullptr, Free{session_.get()}),
          reservation_(session_->with_health_check(
              [&] { return session_->pool().allocate(size, [&] { map(); }); })) {
        session_->submit("fill", [&](pi_event *event) {
            PINION_CALL(pi(), piextUSMEnqueueMemset, session_->queue(), start(), 0, size, 0,
                        nullptr, event);
        });
    }

    void restart_at(size_t offset) override { shift_ = (shift_ + offset) % size_; }
    pinion_launch_argument argument() const override { return {PINION_ARGUMENT_POINTER, start()}; }

    void read(void *host, size_t size) const override {
        transfer("read", host, start(), size);
        session_->check_earlier_commands();
    }
    void write(const void *host, size_t size) const override {
        transfer("write", start(), host, size);
    }

    // In a plugin with virtual memory, a buffer's reads and writes accept a device pointer as the
    // host's.
    void exchange(bool is_gather, size_t offset, const Memory &packed, size_t packed_offset,
                  size_t size) const override {
        session_->submit(is_gather ? "gather" : "scatter", [&](pi_event *event) {
            if (is_gather)
                PINION_CALL(pi(), piEnqueueMemBufferWrite, session_->queue(), packed.handle(),
                            PI_FALSE, packed_offset, size, start() + offset, 0, nullptr, event);
            else
                PINION_CALL(pi(), piEnqueueMemBufferRead, session_->queue(), packed.handle(),
                            PI_FALSE, packed_offset, size, start() + offset, 0, nullptr, event);
        });
    }

private:
    struct Free {
        Session *session;
        void operator()(void *base) const {
            session->pi().pinionVirtualMemFree(session->context(), base);
        }
    };
    using Range = std::unique_ptr<void, Free>;

    const PluginContext &pi() const { return session_->pi(); }
    char *start() const { return static_cast<char *>(base_.get()) + shift_; }

    void map() {
        pi_context context = session_->context();
        pinion_physical_mem memory = nullptr;
        PINION_CALL(pi(), pinionPhysicalMemCreate, context, session_->view().info.handle, size_,
                    &memory);
        const Held<pinion_physical_mem> held(memory, pi().pinionPhysicalMemRelease);
        void *base = nullptr;
        PINION_CALL(pi(), pinionVirtualMemReserve, context, 2 * size_, &base);
        Range range(base, Free{session_.get()});
        for (const size_t offset : {size_t{0}, size_})
            PINION_CALL(pi(), pinionVirtualMemMap, context, static_cast<char *>(base) + offset,
                        memory, PINION_ACCESS_READ_WRITE);
        base_ = std::move(range);
    }

    void transfer(const char *tag, void *destination, const void *source, size_t size) const {
        session_->submit(tag, [&](pi_event *event) {
            PINION_CALL(pi(), piextUSMEnqueueMemcpy, session_->queue(), PI_TRUE, destination,
                        source, size, 0, nullptr, event);
        });
    }

    Session::Ptr session_;
    size_t size_;
    size_t shift_ = 0;
    Range base_;
    MemoryBudget::Reservation reservation_;
};

class CopyingStore final : public RingStore {
public:
    CopyingStore(const Session::Ptr &session, const Shape &shape)
        : buffers_{Memory(session, shape), Memory(session, shape)} {
        current_->fill("", 1, 0, shape.size());
    }

    void restart_at(size_t offset) override {
        const size_t rest = current_->shape().size() - offset;
        spare_->copy(0, *current_, offset, rest, "rotate");
        spare_->copy(rest, *current_, 0, offset, "rotate");
        std::swap(current_, spare_);
    }
    pinion_launch_argument argument() const override {
        return {PINION_ARGUMENT_BUFFER, current_->handle()};
    }
    void export_handle() override {
        for (Memory &buffer : buffers_)
            buffer.export_handle();
    }

    void read(void *host, size_t size) const override {
        current_->read(host, current_->first(size));
    }
    void write(const void *host, size_t size) const override {
        current_->write(host, current_->first(size));
    }

    void exchange(bool is_gather, size_t offset, const Memory &packed, size_t packed_offset,
                  size_t size) const override {
        if (is_gather)
            packed.copy(packed_offset, *current_, offset, size, "gather");
        else
            current_->copy(offset, packed, packed_offset, size, "scatter");
    }

private:
    Memory buffers_[2];
    Memory *current_ = &buffers_[0];
    Memory *spare_ = &buffers_[1];
};

} // namespace

std::unique_ptr<RingStore> mapped_twice(Session::Ptr session, size_t size) {
    return std::make_unique<MappedStore>(std::move(session), size);
}

std::unique_ptr<RingStore> in_two_buffers(const Session::Ptr &session, size_t size) {
    return std::make_unique<CopyingStore>(session, Shape::of_buffer(size));
}

} // namespace pinion::runtime
