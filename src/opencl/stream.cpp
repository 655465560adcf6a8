#include "opencl/stream.h"

#include "opencl/submission.h"
#include "support/clock.h"

namespace pinion::opencl {
namespace {

class Fence final : public core::Fence {
public:
    /// One command may take several calls. `first` is empty if there was only one.
    Fence(OwnedEvent first, OwnedEvent last) : first_(std::move(first)), last_(std::move(last)) {}

    /// The driver queued the first call between these two times of the host.
    void set_clock(Device &device, uint64_t before, uint64_t after) {
        device_ = &device;
        before_ = before;
        after_ = after;
    }

    bool is_done() override {
        const auto status =
            cl.clGetEventInfo.get<cl_int>(last_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
        check(std::min(status, CL_SUCCESS), "the driver's command");
        return status == CL_COMPLETE;
    }

    void wait() noexcept override {
        cl_event event = last_.get();
        cl.clWaitForEvents.raw(1, &event);
    }

    uint64_t time(pi_profiling_info query) override {
        cl_event first = first_.get() ? first_.get() : last_.get();
        const auto read = [](cl_event event, cl_uint what) {
            return cl.clGetEventProfilingInfo.get<uint64_t>(event, what);
        };
        std::call_once(has_offset_, [&] {
            // Intel's CPU driver gives 0 for when some commands were queued. Submission and end
            // bound the offset too, only less tightly.
            const uint64_t queued = read(first, CL_PROFILING_COMMAND_QUEUED);
            const uint64_t least =
                before_ - (queued ? queued : read(first, CL_PROFILING_COMMAND_SUBMIT));
            const uint64_t most = queued
                                      ? after_ - queued
                                      : host_time() - read(last_.get(), CL_PROFILING_COMMAND_END);
            offset_ =
                device_->clock_offset(static_cast<int64_t>(least), static_cast<int64_t>(most));
        });
        return read(query == PI_PROFILING_INFO_COMMAND_START ? first : last_.get(), query) +
               static_cast<uint64_t>(offset_);
    }

    pi_native_handle native() override { return last_.native(); }

private:
    OwnedEvent first_;
    OwnedEvent last_;
    Device *device_ = nullptr;
    uint64_t before_ = 0;
    uint64_t after_ = 0;
    std::once_flag has_offset_;
    int64_t offset_ = 0;
};

class Stream final : public core::Stream {
public:
    Stream(OwnedQueue queue, cl_command_queue_properties properties, Device &device, Usm &usm)
        : queue_(std::move(queue)), properties_(properties), device_(device), usm_(usm) {}

    core::FencePtr submit(const core::Operation &operation, std::span<core::Fence *const> waits,
                          bool fenced) override {
        waits_.clear();
        for (core::Fence *fence : waits)
            waits_.push_back(reinterpret_cast<cl_event>(fence->native()));
        const bool timed = fenced && (properties_ & CL_QUEUE_PROFILING_ENABLE);
        const uint64_t before = timed ? host_time() : 0;

        return with_submission(waits_, fenced, [&](Submission &submission) -> core::FencePtr {
            submission.add(operation);
            if (!fenced)
                return nullptr;
            std::unique_ptr<Fence, Fence::Dispose> fence(
                new Fence(std::move(submission.first_event), std::move(submission.last_event)));
            if (timed)
                fence->set_clock(device_, before, host_time());
            return fence;
        });
    }

    void launch(const core::LaunchRequest &launch) override {
        with_submission({}, false, [&](Submission &submission) -> core::FencePtr {
            submission.launch(launch.function, launch.grid, launch.kernel.arguments());
            return nullptr;
        });
    }

    // A driver that cannot flush cannot wait either, and the failure is reported there.
    void flush() noexcept override { cl.clFlush.raw(queue_.get()); }
    void finish() override { cl.clFinish(queue_.get()); }
    pi_native_handle native() override { return queue_.native(); }

private:
    // If `fill` fails part of the way, this waits for the calls that the driver has accepted.
    template <class Fill>
    core::FencePtr with_submission(std::span<const cl_event> waits, bool wants_events, Fill fill) {
        Submission submission(queue_.get(), properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                              usm_, waits, wants_events);
        try {
            return fill(submission);
        } catch (...) {
            if (submission.has_begun())
                cl.clFinish.raw(queue_.get());
            throw;
        }
    }

    OwnedQueue queue_;
    cl_command_queue_properties properties_;
    Device &device_;
    Usm &usm_;
    std::vector<cl_event> waits_; // a member, so that its storage is reused
};

} // namespace

std::unique_ptr<core::Stream> make_stream(OwnedQueue queue, cl_command_queue_properties properties,
                                          Device &device, Usm &usm) {
    return std::make_unique<Stream>(std::move(queue), properties, device, usm);
}

core::FencePtr make_fence(OwnedEvent event) {
    return core::FencePtr(new Fence(OwnedEvent(), std::move(event)));
}

} // namespace pinion::opencl
