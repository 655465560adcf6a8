#include "opencl/function.h"

namespace pinion::opencl {
using core::ArgumentKind;
using core::ArgumentView;

Function::Function(core::FunctionProperties properties, OwnedKernel kernel, Usm &usm)
    : core::Function(std::move(properties)), kernel_(std::move(kernel)), usm_(usm),
      loaded_(this->properties().parameters.size()) {}

void Function::set(cl_uint index, const ArgumentView &argument) {
    Loaded next{argument.serial, {}};
    if (uint64_t word = 0; argument.object) {
        next.contents = {argument.kind, 0, argument.object->identity()};
    } else if (argument.kind == ArgumentKind::value && argument.size <= sizeof word) {
        std::memcpy(&word, argument.bytes, argument.size);
        next.contents = {argument.kind, argument.size, word};
    }
    // Clients set all arguments before each launch, and drivers allocate for each.
    if (const Loaded last = std::exchange(loaded_[index], {});
        is_shared_ || !next.contents || next.contents != last.contents)
        send(index, argument);
    loaded_[index] = next;
}

void Function::send(cl_uint index, const ArgumentView &argument) {
    cl_kernel kernel = kernel_.get();
    if (argument.object) {
        const pi_native_handle native = argument.object->native();
        cl.clSetKernelArg(kernel, index, sizeof native, &native);
    } else if (argument.kind == ArgumentKind::pointer && argument.pointer()) {
        usm_.set_argument(kernel, index, argument.pointer());
    } else {
        cl.clSetKernelArg(kernel, index, argument.size,
                          argument.kind == ArgumentKind::local ? nullptr : argument.bytes);
    }
}

void Function::load(const core::Arguments &arguments) {
    for (cl_uint i = 0; i < arguments.size(); ++i)
        if (is_shared_ || arguments[i].serial != loaded_[i].serial)
            set(i, arguments[i]);
    if (is_shared_)
        exposed_ = 0;
    if (is_indirect_)
        usm_.expose_all(kernel_.get(), exposed_);
}

void Function::accept(pi_uint32 index, const ArgumentView &argument) {
    const std::lock_guard lock(mutex_);
    set(index, argument);
}

void Function::share() {
    const std::lock_guard lock(mutex_);
    is_shared_ = true;
}

void Function::allow_indirect_access() {
    const std::lock_guard lock(mutex_);
    is_indirect_ = true;
}

pi_native_handle Function::native() {
    share();
    return kernel_.native();
}

} // namespace pinion::opencl
