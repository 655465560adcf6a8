// A kernel that any threads may launch.
#pragma once

#include "runtime/programs/program_builder.h"

namespace pinion::runtime {

class Kernel {
public:
    /// `unit` is the one in `program` that has the kernel.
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
    std::vector<bool> eliminated_;
    size_t argument_count_;  // as the source declares them
    Held<pi_mem> constants_; // null unless the image is native and has some
};

} // namespace pinion::runtime
