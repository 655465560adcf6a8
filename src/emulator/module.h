// A program's shared object, laid out as kernel.h describes.
#pragma once

#include "core/programs/module.h"
#include "formats/shared_library.h"

#include <span>

namespace pinion::emulator {

inline constexpr size_t max_group_size = 4096;

/// Throws PI_ERROR_INVALID_BINARY unless this processor can run the program. Runs none of its code.
/// Returns the number of processor features that it needs.
unsigned check_program(std::string_view binary);

class Function final : public core::Function {
public:
    Function(const pinion_kernel_descriptor &descriptor, core::FunctionProperties properties)
        : core::Function(std::move(properties)), descriptor_(descriptor) {}

    const pinion_kernel_descriptor &descriptor() const { return descriptor_; }

private:
    const pinion_kernel_descriptor &descriptor_;
};

class Module final : public core::Module {
public:
    explicit Module(std::string binary);

    std::vector<std::string> kernel_names() override;
    std::unique_ptr<core::Function> create_function(const std::string &name) override;
    std::optional<core::Variable> find_variable(const std::string &name) override;
    size_t variables_size() override { return declarations_.variables_size; }
    std::string binary() override { return binary_; }

private:
    std::string binary_;
    SharedLibrary library_;
    Declarations declarations_;
    std::span<const pinion_kernel_descriptor> kernels_;
};

} // namespace pinion::emulator
