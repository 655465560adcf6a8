// A kernel: its function on each device, and its arguments, checked against its signature.
#pragma once

#include "core/programs/program.h"

#include <functional>

namespace pinion::core {

class Kernel final : public ContextObject {
public:
    static constexpr Kind kind{"kernel", PI_ERROR_INVALID_KERNEL};

    /// `make_function` replaces each module's `create_function`, to wrap a client's own kernel.
    Kernel(Program &program, std::string name,
           const std::function<std::unique_ptr<Function>(Module &)> &make_function = {});
    ~Kernel() override { program_->detach_kernel(); }

    Program &program() const { return *program_; }
    const std::string &name() const { return name_; }
    const Signature &parameters() const { return first_properties().parameters; }
    const Parameter &parameter(pi_uint32 index) const {
        if (index >= parameters().size())
            fail_bad_index(index);
        return parameters()[index];
    }
    /// How messages name an argument, such as "argument 0 (int n) of kernel 'k'".
    std::string describe(size_t index) const;

    /// Throws PI_ERROR_INVALID_PROGRAM_EXECUTABLE if the program was not built for the device.
    Function &function(const Device &device) const {
        for (const PerDevice &entry : per_device_)
            if (entry.device == &device)
                return *entry.function;
        fail_not_built_for(device);
    }
    Devices devices() const;
    /// The function that a query is about. `device` may be null if the kernel has only one.
    const Function &function_to_describe(const Device *device) const;
    const FunctionProperties &first_properties() const {
        return per_device_.front().function->properties();
    }

    // These check the argument against the signature. While one runs, no other thread may use the
    // kernel's arguments.
    void set_value(pi_uint32 index, size_t size, const void *value) {
        set(index, {ArgumentKind::value, size, value});
    }
    void set_local(pi_uint32 index, size_t size) { set(index, {ArgumentKind::local, size}); }
    void set_object(pi_uint32 index, Bindable &object, Retention retention = Retention::held);
    void set_pointer(pi_uint32 index, const void *pointer);
    void clear_arguments() noexcept;
    void allow_indirect_access();
    /// A new kernel with the same arguments, less the borrowed ones that no longer exist.
    Ref<Kernel> clone() const;

    const Arguments &arguments() const { return arguments_; }
    /// Changes whenever an argument is set.
    uint64_t revision() const { return serial_; }
    /// Throws unless each argument is set, and each borrowed object still exists.
    void require_all_arguments() const {
        if (unset_count_ != 0)
            fail_unset_argument();
        if (!borrowed_.empty() &&
            checked_epoch_.load(std::memory_order_relaxed) != Bindable::epoch())
            require_borrowed_objects();
    }
    /// The local memory of one work-group, in bytes: the function's own and that of the arguments.
    size_t local_memory_size(const Function &function) const {
        size_t size = function.properties().local_memory_size;
        for (size_t i = 0; local_count_ != 0 && i < arguments_.size(); ++i)
            if (arguments_[i].kind == ArgumentKind::local)
                size = saturating_add(size, arguments_[i].size);
        return size;
    }

    pi_native_handle native() override;

private:
    struct PerDevice {
        Device *device;
        std::shared_ptr<Module> module;
        std::unique_ptr<Function> function;
    };

    void set(pi_uint32 index, ArgumentView argument, Retention retention = Retention::held);
    bool is_borrowed(size_t index) const { return !borrowed_.empty() && borrowed_[index] != 0; }
    bool is_gone(size_t index) const;
    void require_borrowed_objects() const;
    [[noreturn]] void fail_bad_index(pi_uint32 index) const;
    [[noreturn]] void fail_not_built_for(const Device &device) const;
    [[noreturn]] void fail_unset_argument() const;

    Ref<Program> program_;
    std::string name_;
    std::vector<PerDevice> per_device_;
    Arguments arguments_;
    std::vector<uint64_t> borrowed_; // empty, or the identity of each borrowed argument, else 0
    mutable std::atomic<uint64_t> checked_epoch_ = 0; // when all of those were last seen to exist
    uint64_t serial_ = 0;
    size_t unset_count_ = 0;
    size_t local_count_ = 0;
};

} // namespace pinion::core
