#include "core/programs/kernel.h"

#include "core/memory/image.h"
#include "core/memory/sampler.h"
#include "formats/parameter_type.h"
#include "support/arithmetic.h"

#include <algorithm>

namespace pinion::core {
namespace {

bool same_shape(const Parameter &a, const Parameter &b) {
    return a.kind == b.kind && a.size == b.size;
}

bool takes(pinion_parameter_kind parameter, ArgumentKind argument) {
    switch (parameter) {
    case PINION_PARAMETER_VALUE: return argument == ArgumentKind::value;
    case PINION_PARAMETER_GLOBAL:
    case PINION_PARAMETER_CONSTANT:
        return argument == ArgumentKind::buffer || argument == ArgumentKind::pointer;
    case PINION_PARAMETER_LOCAL: return argument == ArgumentKind::local;
    case PINION_PARAMETER_IMAGE: return argument == ArgumentKind::image;
    case PINION_PARAMETER_SAMPLER: return argument == ArgumentKind::sampler;
    }
    return false;
}

const char *noun_for(ArgumentKind kind) {
    constexpr const char *nouns[] = {"nothing",  "a value",  "a pointer", "a size of local memory",
                                     "a buffer", "an image", "a sampler"};
    return nouns[static_cast<size_t>(kind)];
}

} // namespace

Kernel::Kernel(Program &program, std::string name,
               const std::function<std::unique_ptr<Function>(Module &)> &make_function)
    : ContextObject(kind, program.context()), program_(program), name_(std::move(name)) {
    for (const Program::Build &build : program.executables()) {
        const std::vector<std::string> names = build.module->kernel_names();
        if (std::ranges::find(names, name_) == names.end())
            fail(PI_ERROR_INVALID_KERNEL_NAME, "the program has no kernel '{}'; it has: {}", name_,
                 names.empty() ? "none" : join(names, ", "));
        per_device_.push_back(
            {build.device, build.module,
             make_function ? make_function(*build.module) : build.module->create_function(name_)});
        if (!std::ranges::equal(parameters(), per_device_.back().function->properties().parameters,
                                same_shape))
            fail(PI_ERROR_INVALID_KERNEL_DEFINITION,
                 "kernel '{}' has different parameters on different devices", name_);
    }
    unset_count_ = parameters().size();
    arguments_.resize(unset_count_);
    program.attach_kernel();
}

void Kernel::fail_bad_index(pi_uint32 index) const {
    fail(PI_ERROR_INVALID_ARG_INDEX, "index is {}, but kernel '{}' has {} parameters", index, name_,
         parameters().size());
}

void Kernel::fail_not_built_for(const Device &device) const {
    fail(PI_ERROR_INVALID_PROGRAM_EXECUTABLE, "kernel '{}' was not built for device '{}'", name_,
         device.properties().name);
}

Devices Kernel::devices() const {
    Devices result;
    for (const PerDevice &entry : per_device_)
        result.push_back(entry.device);
    return result;
}

const Function &Kernel::function_to_describe(const Device *device) const {
    if (!device && per_device_.size() > 1)
        fail(PI_ERROR_INVALID_DEVICE, "device is null, but the kernel has {} devices",
             per_device_.size());
    if (!device)
        return *per_device_.front().function;
    context().require_device(*device);
    return function(*device);
}

void Kernel::set_object(pi_uint32 index, Bindable &object, Retention retention) {
    object.require_context(context(), "the argument");
    const ArgumentKind argument = object.is(Sampler::kind)                ? ArgumentKind::sampler
                                  : static_cast<Mem &>(object).is_image() ? ArgumentKind::image
                                                                          : ArgumentKind::buffer;
    if (retention == Retention::borrowed)
        borrowed_.resize(arguments_.size());
    set(index, {argument, 0, nullptr, &object}, retention);
}

void Kernel::set_pointer(pi_uint32 index, const void *pointer) {
    set(index, {ArgumentKind::pointer, sizeof pointer, static_cast<const void *>(&pointer)});
}

void Kernel::set(pi_uint32 index, ArgumentView argument, Retention retention) {
    const Parameter &declared = parameter(index);
    if (declared.kind && !takes(*declared.kind, argument.kind))
        fail(PI_ERROR_INVALID_ARG_VALUE, "{} cannot take {}", describe(index),
             noun_for(argument.kind));
    if (!argument.object && argument.size == 0)
        fail(PI_ERROR_INVALID_ARG_SIZE, "{} cannot take 0 bytes", describe(index));
    if (argument.kind == ArgumentKind::value && declared.size != 0 &&
        argument.size != declared.size)
        fail(PI_ERROR_INVALID_ARG_SIZE, "{} takes {} bytes, not {}", describe(index), declared.size,
             argument.size);
    if (argument.kind == ArgumentKind::image && declared.image_type) {
        const ImageLayout &layout = static_cast<Image *>(argument.object)->layout();
        if (layout.parameter_type() != declared.image_type)
            fail(PI_ERROR_INVALID_ARG_VALUE, "{} cannot take an {}", describe(index),
                 name_of_image_type(layout.parameter_type()));
    }

    argument.serial = ++serial_;
    for (const PerDevice &entry : per_device_) {
        try {
            entry.function->accept(index, argument);
        } catch (const Error &error) {
            fail(error.code(), "{} cannot take {}: {}", describe(index), noun_for(argument.kind),
                 error.what());
        }
    }

    const ArgumentKind previous = arguments_[index].kind;
    arguments_.set(index, argument, retention);
    if (!borrowed_.empty())
        borrowed_[index] = retention == Retention::borrowed ? argument.object->identity() : 0;
    unset_count_ -= previous == ArgumentKind::unset;
    local_count_ -= previous == ArgumentKind::local;
    local_count_ += argument.kind == ArgumentKind::local;
}

void Kernel::clear_arguments() noexcept {
    arguments_.unset_all();
    borrowed_.clear();
    unset_count_ = arguments_.size();
    local_count_ = 0;
}

void Kernel::allow_indirect_access() {
    for (const PerDevice &entry : per_device_)
        entry.function->allow_indirect_access();
}

Ref<Kernel> Kernel::clone() const {
    Ref<Kernel> copy = make<Kernel>(*program_, name_);
    for (pi_uint32 index = 0; index < arguments_.size(); ++index) {
        const ArgumentView argument = arguments_[index];
        if (argument.kind == ArgumentKind::unset || is_gone(index))
            continue;
        if (argument.object)
            copy->set_object(index, *argument.object,
                             is_borrowed(index) ? Retention::borrowed : Retention::held);
        else if (argument.kind == ArgumentKind::local)
            copy->set_local(index, argument.size);
        else
            copy->set(index, argument);
    }
    return copy;
}

bool Kernel::is_gone(size_t index) const {
    return is_borrowed(index) && !Bindable::exists(arguments_[index].object, borrowed_[index]);
}

void Kernel::require_borrowed_objects() const {
    const uint64_t epoch = Bindable::epoch();
    for (size_t index = 0; index < arguments_.size(); ++index)
        if (is_gone(index))
            fail(PI_ERROR_INVALID_KERNEL_ARGS, "{} is {} that has been released since it was set",
                 describe(index), noun_for(arguments_[index].kind));
    checked_epoch_.store(epoch, std::memory_order_relaxed);
}

void Kernel::fail_unset_argument() const {
    size_t index = 0;
    while (arguments_[index].kind != ArgumentKind::unset)
        ++index;
    fail(PI_ERROR_INVALID_KERNEL_ARGS, "{} is not set", describe(index));
}

pi_native_handle Kernel::native() {
    const pi_native_handle native = per_device_.front().function->native();
    return native ? native : Object::native();
}

std::string Kernel::describe(size_t index) const {
    const Parameter &declared = parameters()[index];
    if (declared.name.empty())
        return format("argument {} of kernel '{}'", index, name_);
    return format("argument {} ({} {}) of kernel '{}'", index, without_notes(declared.type_name),
                  declared.name, name_);
}

} // namespace pinion::core
