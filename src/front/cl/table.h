// OpenCL as the binding template sees it, and the table that the files of this folder fill.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "core/memory/sampler.h"
#include "front/binding.h"
#include "front/cl/command_buffer_khr.h"

#include <CL/cl_icd.h>

#include <map>

namespace pinion::front::cl {

/// The loader calls through the first word of every handle, which points here. It is filled before
/// the first handle is given out.
extern cl_icd_dispatch dispatch_table;

class CommandBuffer;
class MutableCommand;

struct Api {
    static constexpr Front front = Front::cl;
    static cl_platform_id handle(Platform *);
    static cl_device_id handle(Device *);
    static cl_context handle(Context *);
    static cl_command_queue handle(Queue *);
    static cl_event handle(Event *);
    static cl_mem handle(Mem *);
    static cl_sampler handle(Sampler *);
    static cl_program handle(Program *);
    static cl_kernel handle(Kernel *);
    static pinion_cl_command_buffer_khr handle(CommandBuffer *);
    static pinion_cl_mutable_command_khr handle(MutableCommand *);
    static const void *word() { return &dispatch_table; }

    using Result = cl_int;
    /// The core's codes are OpenCL's, but for the few that PI has added.
    static constexpr Result result_of(pi_result code) {
        if (code == PINION_KERNEL_FAULT || code == PINION_CANCELLED)
            return CL_OUT_OF_RESOURCES; // as a GPU's driver has it
        return code > PI_ERROR_UNSUPPORTED_FEATURE || code < PI_ERROR_UNKNOWN ? code
               : code == PI_ERROR_UNSUPPORTED_FEATURE                         ? CL_INVALID_OPERATION
                                                                              : CL_OUT_OF_RESOURCES;
    }
    static constexpr const char *pointer_argument_call =
        "clSetKernelArgSVMPointer or clSetKernelArgMemPointerINTEL";
    static constexpr Retention retention = Retention::borrowed;

    /// The message of a failed call goes to the context of the handle that the loader dispatched
    /// it by, which is its first.
    template <class Subject, class... Rest>
    static void report(Subject *subject, Rest... /*rest*/) {
        notify_context_of(subject);
    }
    static void report(cl_uint count, const cl_event *events) {
        notify_context_of(count != 0 && events ? events[0] : nullptr);
    }
    static void report(cl_uint count, const cl_command_queue *queues,
                       const cl_ulong * /*properties*/, cl_int * /*errcode_ret*/) {
        notify_context_of(count != 0 && queues ? queues[0] : nullptr);
    }
    template <class... Rest>
    static void report(cl_uint /*count*/, cl_command_queue * /*queues*/,
                       pinion_cl_command_buffer_khr buffer, Rest... /*rest*/) {
        notify_context_of(buffer);
    }
    /// These two take a list of properties first.
    template <class... Rest>
    static void report(const cl_context_properties * /*properties*/, Rest... /*rest*/) {}
    static void notify_context_of(const void *handle) noexcept;
};

template <class T>
using Out = front::Out<Api, T>;
using Ordering = front::Ordering<Api>;

template <CoreObject T>
Handle<Api, T> handle_of(T &object) {
    return to_handle<Api>(object);
}

/// For a code that OpenCL has and PI lacks.
constexpr pi_result error(cl_int code) {
    return static_cast<pi_result>(code);
}

constexpr pi_command_type command(cl_command_type type) {
    return static_cast<pi_command_type>(type);
}

template <class T>
void add_destructor_callback(T &object, void (*notify)(Handle<Api, T>, void *), void *user_data) {
    require_callback(notify);
    object.destructor_callbacks().add(
        DestructorCallbacks::Turn::first,
        [=, handle = handle_of(object)] { notify(handle, user_data); });
}

struct Table {
    cl_icd_dispatch &dispatch;
    std::map<std::string_view, void *> extensions; // the calls that a client looks up by name
};

// These bind a C function to the C++ `function`. Its parameters' names follow, for messages.
#define PINION_CL_ENTRY(slot, name, function, ...)               \
    do {                                                         \
        static constexpr Call call{#name, "(" #__VA_ARGS__ ")"}; \
        slot = Entry<Api, call, function>::enter;                \
    } while (false)
#define PINION_CL_BIND_AS(name, function, ...) \
    PINION_CL_ENTRY(table.dispatch.name, name, function, __VA_ARGS__)
#define PINION_CL_BIND(name, ...) PINION_CL_BIND_AS(name, name, __VA_ARGS__)
/// `name##_fn` is the type of a pointer to the C function.
#define PINION_CL_EXTEND_AS(name, function, ...)                   \
    do {                                                           \
        name##_fn entry = nullptr;                                 \
        PINION_CL_ENTRY(entry, name, function, __VA_ARGS__);       \
        table.extensions[#name] = reinterpret_cast<void *>(entry); \
    } while (false)
#define PINION_CL_EXTEND(name, ...) PINION_CL_EXTEND_AS(name, name, __VA_ARGS__)

// The names of the parameters behind a Reply and an Ordering.
#define PINION_CL_QUERY param_name, param_value_size, param_value, param_value_size_ret
#define PINION_CL_ORDERING num_events_in_wait_list, event_wait_list, event

// Each file of this folder fills its own slots.
void bind_absent_features(Table &table);
void bind_buffers(Table &table);
void bind_builds(Table &table);
void bind_command_buffers(Table &table);
void bind_contexts(Table &table);
void bind_devices(Table &table);
void bind_events(Table &table);
void bind_image_commands(Table &table);
void bind_images(Table &table);
void bind_kernel_queries(Table &table);
void bind_kernels(Table &table);
void bind_memory_objects(Table &table);
void bind_mutable_dispatch(Table &table);
void bind_platforms(Table &table);
void bind_programs(Table &table);
void bind_queues(Table &table);
void bind_samplers(Table &table);
void bind_svm(Table &table);
void bind_usm(Table &table);

} // namespace pinion::front::cl

/// An origin or a region, which OpenCL passes as an array of three.
template <>
struct pinion::front::Convert<pinion::front::cl::Api, pinion::core::Size3> {
    static constexpr size_t width = 1;
    static core::Size3 from(core::Name name, const size_t *sizes) {
        if (!sizes)
            fail_null(name);
        return {sizes[0], sizes[1], sizes[2]};
    }
};
