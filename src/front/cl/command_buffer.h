// OpenCL's command buffers, over the core's graphs, and the launches in them that can be updated.
#pragma once

#include "front/cl/table.h"
#include "front/recording.h"

namespace pinion::front::cl {

inline constexpr cl_bitfield all_updatable_fields =
    PINION_CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | PINION_CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
    PINION_CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | PINION_CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
    PINION_CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;
inline constexpr cl_bitfield all_assertions =
    PINION_CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;

/// A launch as the client has specified it so far. An update changes only some of this.
struct LaunchState {
    Arguments arguments; // some may be unset
    Grid grid;           // with no local size if the client gave none
};

/// Its command buffer owns it, and the client has no reference of its own.
class MutableCommand final : public ContextObject {
public:
    static constexpr Kind kind{"mutable command", error(PINION_CL_INVALID_MUTABLE_COMMAND_KHR)};

    MutableCommand(CommandBuffer &owner, Kernel &kernel)
        : ContextObject(kind, kernel.context()), owner(owner), kernel(kernel) {}

    CommandBuffer &owner;
    const Ref<Kernel> kernel;
    PropertyList creation_properties;
    cl_bitfield updatable_fields = all_updatable_fields;
    NodeId node = 0;

    // Guarded by the owner's mutex.
    LaunchState state;
    Ref<Kernel> own_kernel; // on which updates set arguments, since `kernel` must not change
};

class CommandBuffer final : public ContextObject {
public:
    static constexpr Kind kind = Graph::kind;

    /// The queue's order becomes that of the recorded commands.
    explicit CommandBuffer(Queue &default_queue)
        : ContextObject(kind, default_queue.context()), queue(default_queue),
          graph(context().create_graph(queue->device(), queue->is_in_order())) {
        queue->retain(); // since the client can still enqueue on it through this
    }
    ~CommandBuffer() override {
        quietly([&] { queue->release(); });
    }

    const Ref<Queue> queue;
    const Ref<Graph> graph;
    PropertyList creation_properties;
    bool is_mutable = false;
    bool asserts_no_more_groups = false;

    std::mutex mutex; // for what follows
    std::vector<Ref<MutableCommand>> commands;
    /// The launches that still lack an argument. The graph has an empty one in each one's place.
    std::atomic<size_t> incomplete_count = 0;
};

/// With one queue to a command buffer, a call that records may not name it.
inline void require_no_queue(const void *queue) {
    if (queue)
        fail(PI_ERROR_INVALID_QUEUE, "command_queue must be null");
}

inline void require_known_bits(uint64_t property, cl_bitfield value, cl_bitfield known) {
    if (value & ~known)
        fail(PI_ERROR_INVALID_VALUE, "property {:#x} is {:#x}, but may have only the bits {:#x}",
             property, value, known);
}

/// Answers a device's queries about both extensions. False for any other query.
bool describe_command_buffers(cl_device_info query, const Reply &reply);

/// These calls have the types of command_buffer_khr.h, whatever the system's headers say.
#define PINION_CL_EXTEND_PROVISIONAL_AS(name, function, ...) \
    do {                                                     \
        using name##_fn = pinion_##name##_fn;                \
        PINION_CL_EXTEND_AS(name, function, __VA_ARGS__);    \
    } while (false)
#define PINION_CL_EXTEND_PROVISIONAL(name, ...) \
    PINION_CL_EXTEND_PROVISIONAL_AS(name, name, __VA_ARGS__)
/// For a call that records. Only the parameters that are its own are named.
#define PINION_CL_RECORD(name, ...)                                                       \
    PINION_CL_EXTEND_PROVISIONAL(name, command_buffer, command_queue, properties,         \
                                 __VA_ARGS__ __VA_OPT__(, ) num_sync_points_in_wait_list, \
                                 sync_point_wait_list, sync_point, mutable_handle)

} // namespace pinion::front::cl
