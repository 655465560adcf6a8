// The code that an application passes to pinion_build, and the program that a session builds of it.
#pragma once

#include "runtime/programs/kernel.h"

#include <pinion/program.h>

namespace pinion::runtime {

struct Code {
    /// Makes a deep copy.
    explicit Code(const pinion_code &given);

    CodeImages images;
    std::string options;
    std::map<std::string, std::string> constants;
    std::string key; // for the session's cache: it covers all of the above
};

class BuiltProgram {
public:
    BuiltProgram(const ProgramBuilder &builder, const pinion_device_info &device, const Code &code);

    pi_program handle() const { return program_->handle(); }
    bool is_current() const { return program_->is_current(); }
    /// Creates the kernel at its first use. The reference lasts as long as the program.
    const Kernel &kernel(std::string_view name);

private:
    CompileUnit unit_;
    Program::Ptr program_;

    std::mutex mutex_;
    std::map<std::string, Kernel, std::less<>> kernels_;
};

} // namespace pinion::runtime
