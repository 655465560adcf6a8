// Builds the kernels of a registry for the devices of one context, and caches the programs.
#pragma once

#include "runtime/programs/device_libraries.h"
#include "runtime/programs/program_builder.h"
#include "runtime/programs/registry.h"

namespace pinion::runtime {

/// Thread-safe. A cached program is reused for as long as Program::is_current holds.
class ProgramManager {
public:
    ProgramManager(std::shared_ptr<const PluginContext> context, std::shared_ptr<Registry> registry,
                   const pinion_program_manager_options &options);

    const PluginContext &pi() const { return builder_.pi(); }
    const Registry &registry() const { return *registry_; }
    const std::vector<pi_device> &devices() const { return devices_; }
    void require_device(pi_device device) const;
    /// Throws for the ID of a device's built-in kernel, and for one that is not registered.
    std::shared_ptr<const KernelEntry> kernel(pinion_kernel_id id) const;

    /// The code images to choose from for a kernel: its own, unless a file overrides them.
    const CodeImages &images_of(const KernelEntry &entry) const {
        return builder_.with_override(entry.images);
    }
    /// As ProgramBuilder::select, but the plugin is asked only once.
    std::shared_ptr<const CodeImage> select(const CodeImages &images, pi_device device);
    [[noreturn]] void fail_to_select(const KernelEntry &entry, pi_device device) const {
        builder_.fail_to_select(images_of(entry), entry.name, device);
    }

    /// The object of a unit of source or SPIR-V.
    Program::Ptr compile(pi_device device, const CompileUnit &unit);
    /// The executable of the units, with the DPC++ device libraries that they need. A native image
    /// cannot be linked, and so must be the only unit.
    Program::Ptr executable(pi_device device, std::vector<CompileUnit> units,
                            const std::string &link_options);

private:
    std::string key_of(pi_device device, const CompileUnit &unit) const;
    Program::Ptr make_executable(pi_device device, std::vector<CompileUnit> units,
                                 const std::string &link_options);

    const ProgramBuilder builder_;
    std::shared_ptr<Registry> registry_;
    std::vector<pi_device> devices_;
    DeviceLibraries device_libraries_;
    OnceCache<size_t> selections_; // indices, since a pointer would keep its image alive
    OnceCache<Program> programs_;
};

} // namespace pinion::runtime
