// A kernel whose launch sets the arguments and enqueues as one step, so that threads may share it.
#pragma once

#include "runtime/programs/program_builder.h"

namespace pinion::runtime {

class Kernel {
public:
    /// `unit` is the input of `program` that defines the kernel.
    Kernel(Program::Ptr program, const CompileUnit &unit, std::string name);

    pi_kernel handle() const { return shared_->handle.get(); }
    void launch(pi_queue queue, const pinion_launch &launch) const;

private:
    bool is_kept(size_t index) const { return index >= eliminated_.size() || !eliminated_[index]; }
    void set(pi_uint32 slot, const pinion_launch_argument &argument) const;
    void enqueue(pi_queue queue, const pinion_launch &launch) const;

    Program::Ptr program_;
    std::string name_;
    std::shared_ptr<SharedKernel> shared_;
    std::vector<bool> eliminated_; // for each declared argument, whether DPC++ optimised it away
    size_t argument_count_;        // as the source declares them
    Held<pi_mem> constants_;       // the specialization constants of a native image, or null
};

} // namespace pinion::runtime
