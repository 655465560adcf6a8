// A driver's kernel. It has one set of arguments, while each deferred launch has its own copy. So a
// launch first sends whichever arguments differ from those that the driver has.
#pragma once

#include "core/programs/module.h"
#include "opencl/usm.h"

namespace pinion::opencl {

class Function final : public core::Function {
public:
    Function(core::FunctionProperties properties, OwnedKernel kernel, Usm &usm);

    /// Sets `arguments` on the driver's kernel, and calls `enqueue` with it under the same lock.
    template <class Enqueue>
    void with_arguments(const core::Arguments &arguments, Enqueue enqueue) {
        const std::lock_guard lock(mutex_);
        load(arguments);
        enqueue(kernel_.get());
    }

    /// Notes that the client has the driver's kernel too, so every launch must set all arguments.
    void share();

    void accept(pi_uint32 index, const core::ArgumentView &argument) override;
    void allow_indirect_access() override;
    pi_native_handle native() override;

private:
    /// What the driver has for one argument. `contents` identifies an object or a small value, so
    /// that setting it to the same again needs no call.
    struct Loaded {
        uint64_t serial = 0;
        std::optional<std::tuple<core::ArgumentKind, size_t, uint64_t>> contents;
    };
    void load(const core::Arguments &arguments);
    void set(cl_uint index, const core::ArgumentView &argument);
    void send(cl_uint index, const core::ArgumentView &argument);

    OwnedKernel kernel_;
    Usm &usm_;

    std::mutex mutex_;
    std::vector<Loaded> loaded_;
    uint64_t exposed_ = 0; // for Usm::expose_all
    bool is_shared_ = false;
    bool is_indirect_ = false;
};

} // namespace pinion::opencl
