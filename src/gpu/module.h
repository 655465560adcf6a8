// Code that a driver has loaded on one device.
#pragma once

#include "gpu/device.h"

namespace pinion::gpu {

class Module final : public core::Module {
public:
    /// What the driver has to say is added to `log`, also when this throws.
    Module(const Device &device, ActiveDevice &active, std::string binary,
           const core::Metadata &metadata, std::string &log);
    /// A client's module.
    Module(const Device &device, ActiveDevice &active, pi_native_handle native, bool owned);

    /// The name of the kernel that has that native function, if it is in this module.
    std::optional<std::string> name_of(pi_native_handle function) const;

    std::vector<std::string> kernel_names() override;
    std::unique_ptr<core::Function> create_function(const std::string &name) override;
    std::optional<core::Variable> find_variable(const std::string &name) override;
    size_t variables_size() override { return manifest_.variables_size; }
    std::string binary() override { return binary_; }
    pi_native_handle native() override { return module_.native(); }

private:
    Manifest list_kernels(Handle module, const core::Metadata &metadata) const;

    const Device &device_;
    ActiveDevice &active_;
    std::string binary_;
    std::string code_; // the part that the driver was given, and may still read
    Owned module_;
    Manifest manifest_;
};

} // namespace pinion::gpu
