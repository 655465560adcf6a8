// A driver's program, built for one device.
#pragma once

#include "core/programs/program.h"
#include "opencl/context.h"
#include "opencl/function.h"
#include "opencl/stored_binary.h"

namespace pinion::opencl {

class Module final : public core::Module {
public:
    Module(Context &context, cl_device_id device, OwnedProgram program, Signatures stored)
        : context_(context), device_(device), program_(std::move(program)),
          stored_(std::move(stored)) {}

    /// The build state of a client's cl_program, for each of its devices that is in the context.
    static std::vector<core::Program::Build> builds_of(Context &context, cl_program program);

    std::unique_ptr<Function> wrap(OwnedKernel kernel) const;

    std::vector<std::string> kernel_names() override;
    std::unique_ptr<core::Function> create_function(const std::string &name) override;
    std::optional<core::Variable> find_variable(const std::string &name) override;
    std::string binary() override;
    pi_native_handle native() override { return program_.native(); }

private:
    core::Signature signature_of(cl_kernel kernel) const;

    Context &context_;
    cl_device_id device_;
    OwnedProgram program_;
    Signatures stored_; // learned from its code, or from the binary that it was made from

    // The binary is cached: a client asks for its size first, and a driver's answer may then grow.
    std::mutex mutex_;
    std::string binary_;
};

} // namespace pinion::opencl
