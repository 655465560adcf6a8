// A kernel whose launch sets the arguments and enqueues as one step, so that threads may share it.
#pragma once

#include "runtime/programs/program_builder.h"

namespace pinion::runtime {

class Kernel {
public:
    /// `unit` is the input of `program` that defines the kernel.
    Kernel(Program::Ptr program, const CompileUnit &unit, std::string name);

    pi_kernel handle() const { return shared_->handle.get(); }
    /// The declared type of an argument, or "" if the plugin does not know it.
    std::string type_of(size_t index) const;
    void launch(pi_queue queue, const pinion_launch &launch) const;

    /// Sets the launch's arguments, and gives `use` its dimensions, offset, global size and local
    /// size as PI's calls take them. No other thread has the kernel meanwhile.
    template <class Use>
    void with_arguments(const pinion_launch &launch, Use use) const {
        const pi_uint32 dimensions = launch.global_size[2] != 0   ? 3
                                     : launch.global_size[1] != 0 ? 2
                                                                  : 1;
        const std::lock_guard lock(shared_->mutex);
        try {
            set_arguments(launch);
            use(dimensions, +launch.offset, +launch.global_size,
                launch.local_size[0] != 0 ? launch.local_size : nullptr);
        } catch (...) {
            clear_arguments();
            throw;
        }
        clear_arguments();
    }

private:
    bool is_kept(size_t index) const { return index >= eliminated_.size() || !eliminated_[index]; }
    void set(pi_uint32 slot, const pinion_launch_argument &argument) const;
    void set_arguments(const pinion_launch &launch) const;
    void clear_arguments() const;

    Program::Ptr program_;
    std::string name_;
    std::shared_ptr<SharedKernel> shared_;
    std::vector<bool> eliminated_; // for each declared argument, whether DPC++ optimised it away
    size_t argument_count_;        // as the source declares them
    Held<pi_mem> constants_;       // the specialization constants of a native image, or null
};

} // namespace pinion::runtime
