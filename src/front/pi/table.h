// PI as the binding template sees it, and the table that the files of this folder fill.
#pragma once

#include "core/memory/sampler.h"
#include "core/memory/virtual_memory.h"
#include "core/objects/discovery.h"
#include "core/scheduling/graph.h"
#include "front/binding.h"

#include <pinion/pi_ext.h>

namespace pinion::front::pi {

struct Api {
    static constexpr Front front = Front::pi;
    static pi_platform handle(Platform *);
    static pi_device handle(Device *);
    static pi_context handle(Context *);
    static pi_queue handle(Queue *);
    static pi_event handle(Event *);
    static pi_mem handle(Mem *);
    static pi_sampler handle(Sampler *);
    static pi_program handle(Program *);
    static pi_kernel handle(Kernel *);
    static pi_ext_command_buffer handle(Graph *);
    static pinion_physical_mem handle(PhysicalMemory *);

    using Result = pi_result;
    static constexpr Result result_of(pi_result code) { return code; }
    static constexpr const char *pointer_argument_call = "piextKernelSetArgPointer";
    static constexpr Retention retention = Retention::held;
};

template <class T>
using Out = front::Out<Api, T>;
using Ordering = front::Ordering<Api>;

template <CoreObject T>
Handle<Api, T> handle_of(T &object) {
    return to_handle<Api>(object);
}

template <CoreObject T>
T *object_of(Handle<Api, T> handle) {
    return from_handle<Api, T>(handle);
}

/// For a handle that is not itself a parameter of the call, and so is not checked by the binding.
template <CoreObject T>
T &checked(Handle<Api, T> handle, const char *name) {
    T *object = object_of<T>(handle);
    if (!object)
        fail_bad_handle(name, handle, T::kind, T::kind.invalid);
    return *object;
}

template <class T>
void get_native(T &object, pi_native_handle &native) {
    native = object.native();
}

/// Refuses the native handle 0, which no driver gives out.
inline pi_native_handle require_native(pi_native_handle native) {
    if (native == 0)
        fail(PI_ERROR_INVALID_VALUE, "native is 0");
    return native;
}

namespace calls {
#define PI_FUNCTION(name, parameters) inline constexpr Call name{#name, #parameters};
#include <pinion/pi_ext_functions.def>
#include <pinion/pi_functions.def>
#undef PI_FUNCTION
} // namespace calls

/// Both tables under one name.
struct Table : pi_function_table, pinion_extension_table {};

#define PINION_BIND_AS(name, ...) table.name = Entry<Api, calls::name, __VA_ARGS__>::enter
#define PINION_BIND(name) PINION_BIND_AS(name, name)

// Each file of this folder fills its own slots.
void bind_buffers(Table &table);
void bind_builds(Table &table);
void bind_command_buffers(Table &table);
void bind_contexts(Table &table);
void bind_devices(Table &table);
void bind_events(Table &table);
void bind_images(Table &table);
void bind_kernels(Table &table);
void bind_programs(Table &table);
void bind_queues(Table &table);
void bind_usm(Table &table);
void bind_virtual_memory(Table &table);

/// The core's `discover`. Throws PI_ERROR_UNINITIALIZED after the last piTearDown.
const Discovery &discovery();

} // namespace pinion::front::pi
