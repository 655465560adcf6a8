// Turns one operation into clEnqueue calls.
#pragma once

#include "core/scheduling/operation.h"
#include "opencl/usm.h"

#include <span>

namespace pinion::opencl {

class Submission {
public:
    /// A client's own queue may be out of order, and then gets a barrier after each call.
    Submission(cl_command_queue queue, bool needs_barriers, Usm &usm,
               std::span<const cl_event> waits, bool wants_events)
        : queue_(queue), needs_barriers_(needs_barriers), usm_(usm), waits_(waits),
          wants_events_(wants_events) {}

    void add(const core::Operation &operation);
    void launch(core::Function &function, const core::Grid &grid, const core::Arguments &arguments);
    bool has_begun() const { return has_begun_; }

    /// Of the first call, if there were several, and of the last.
    OwnedEvent first_event;
    OwnedEvent last_event;

private:
    template <class Enqueue>
    void enqueue_with(Enqueue enqueue);
    template <class Function, class... Args>
    void enqueue(const Call<Function> &call, Args... arguments);

    void copy(const core::Copy &copy);
    void copy_bytes(const core::Place &source, const core::Place &target, size_t size);
    void copy_box(const core::Copy &copy);
    void copy_pixels(const core::Copy &copy);
    void fill(const core::Fill &fill);
    void map(const core::Map &map);
    void unmap(const core::Unmap &unmap);
    void run_native(const core::NativeCommand &command);

    cl_command_queue queue_;
    bool needs_barriers_;
    Usm &usm_;
    std::span<const cl_event> waits_; // for the first call; the others follow it in order
    bool wants_events_;
    bool has_begun_ = false;
};

} // namespace pinion::opencl
