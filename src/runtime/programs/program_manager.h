// Chooses an image for a device, and keeps each program for as long as it is current.
#pragma once

#include "runtime/programs/device_libraries.h"
#include "runtime/programs/program.h"
#include "runtime/programs/registry.h"

namespace pinion::runtime {

/// An image on its way into a program.
struct CompileUnit {
    explicit CompileUnit(std::shared_ptr<const CodeImage> from)
        : image(std::move(from)), constants(image->constants()) {}

    std::shared_ptr<const CodeImage> image;
    ConstantValues constants;
    std::string options; // the caller's, for compiling
    Program::Ptr object; // once it has been compiled
};

class ProgramManager {
public:
    ProgramManager(std::shared_ptr<const PluginContext> pi, std::shared_ptr<Registry> registry,
                   const pinion_program_manager_options &options);

    const PluginContext &pi() const { return *pi_; }
    const Registry &registry() const { return *registry_; }
    const std::vector<pi_device> &devices() const { return devices_; }
    void require_device(pi_device device) const;
    /// Throws for an ID that is built in, or not in use.
    std::shared_ptr<const KernelEntry> kernel(pinion_kernel_id id) const;

    /// The images that stand for a kernel: its own, unless a file overrides them.
    const CodeImages &images_of(const KernelEntry &entry) const;
    /// The best for the device, or null.
    std::shared_ptr<const CodeImage> select(const CodeImages &images, pi_device device);
    [[noreturn]] void fail_to_select(const KernelEntry &entry, pi_device device) const;

    /// For source and SPIR-V.
    Program::Ptr compile(pi_device device, const CompileUnit &unit);
    /// Several units are all source or SPIR-V. Device libraries are added.
    Program::Ptr executable(pi_device device, std::vector<CompileUnit> units,
                            const std::string &link_options);

private:
    std::shared_ptr<const CodeImage> choose(const CodeImages &images, pi_device device) const;
    bool can_compile(const CodeImage &image, pi_device device) const;
    std::string compile_options(const CompileUnit &unit) const;
    std::string key_of(pi_device device, const CompileUnit &unit) const;
    Program::Ptr make_executable(pi_device device, std::vector<CompileUnit> units,
                                 const std::string &link_options);

    std::shared_ptr<const PluginContext> pi_;
    std::shared_ptr<Registry> registry_;
    std::vector<pi_device> devices_;
    bool requires_jit_;
    CodeImages override_;
    std::optional<std::string> compile_options_;
    std::optional<std::string> link_options_;
    DeviceLibraries device_libraries_;
    OnceCache<size_t> selections_; // an index, so that no image is kept alive by it
    OnceCache<Program> programs_;
};

} // namespace pinion::runtime
