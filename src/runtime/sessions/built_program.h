// Code as an application gives it, and what one device has made of it.
#pragma once

#include "runtime/programs/kernel.h"

#include <pinion/program.h>

namespace pinion::runtime {

struct Code {
    /// Copies all of it.
    explicit Code(const pinion_code &given);

    CodeImages images;
    std::string options;
    std::map<std::string, std::string> constants;
    std::string key; // equal for equal code
};

class BuiltProgram {
public:
    BuiltProgram(const ProgramBuilder &builder, const pinion_device_info &device, const Code &code);

    pi_program handle() const { return program_->handle(); }
    bool is_current() const { return program_->is_current(); }
    /// It lasts as long as the program.
    const Kernel &kernel(std::string_view name);

private:
    CompileUnit unit_;
    Program::Ptr program_;

    std::mutex mutex_;
    std::map<std::string, Kernel, std::less<>> kernels_;
};

} // namespace pinion::runtime
