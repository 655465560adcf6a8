// Setting a kernel's argument from a size and a pointer, as piKernelSetArg and clSetKernelArg do.
// The bytes may be a value, a handle or nothing, and only the kernel's signature can tell which.
#pragma once

#include "core/programs/kernel.h"
#include "front/handles.h"

namespace pinion::front {

/// Reads a pointer or a handle from a client's bytes, which need not be aligned.
inline const void *pointer_at(const void *value) {
    return ArgumentView{ArgumentKind::pointer, sizeof(void *), value}.pointer();
}

/// For a parameter that takes a memory object or a sampler.
template <class Api>
void set_handle_argument(Kernel &kernel, pi_uint32 index, size_t size, const void *value) {
    if (size != sizeof(void *))
        fail(PI_ERROR_INVALID_ARG_SIZE, "{} takes a handle of {} bytes, not {} bytes",
             kernel.describe(index), sizeof(void *), size);
    const bool is_sampler = kernel.parameter(index).kind == PINION_PARAMETER_SAMPLER;
    const void *handle = value ? pointer_at(value) : nullptr;
    if (const Ref<Bindable> object = Bindable::find(Api::front, handle))
        kernel.set_object(index, *object, Api::retention);
    else if (!handle && !is_sampler)
        kernel.set_pointer(index, nullptr);
    else if (is_sampler)
        fail(PI_ERROR_INVALID_SAMPLER, "{} got {}, which is no live sampler",
             kernel.describe(index), handle);
    else
        fail(PI_ERROR_INVALID_MEM_OBJECT,
             "{} got {}, which is no live memory object; USM goes through {}",
             kernel.describe(index), handle, Api::pointer_argument_call);
}

/// For code that came with no signature. Bytes that equal a live handle are taken to be one.
template <class Api>
void set_untyped_argument(Kernel &kernel, pi_uint32 index, size_t size, const void *value) {
    if (!value)
        kernel.set_local(index, size);
    else if (const auto object =
                 Bindable::find(Api::front, size == sizeof(void *) ? pointer_at(value) : nullptr))
        kernel.set_object(index, *object, Api::retention);
    else
        kernel.set_value(index, size, value);
}

template <class Api>
void set_argument(Kernel &kernel, pi_uint32 index, size_t size, const void *value) {
    const Parameter &declared = kernel.parameter(index);
    if (!declared.kind) {
        set_untyped_argument<Api>(kernel, index, size, value);
    } else if (declared.kind == PINION_PARAMETER_VALUE) {
        if (!value)
            fail(PI_ERROR_INVALID_ARG_VALUE, "{} needs a value, not null", kernel.describe(index));
        kernel.set_value(index, size, value);
    } else if (declared.kind == PINION_PARAMETER_LOCAL) {
        if (value)
            fail(PI_ERROR_INVALID_ARG_VALUE, "{} is local memory, so value must be null",
                 kernel.describe(index));
        kernel.set_local(index, size);
    } else {
        set_handle_argument<Api>(kernel, index, size, value);
    }
}

} // namespace pinion::front
