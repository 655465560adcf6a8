// Chooses an image for a device, and keeps each program for as long as it is current.
#pragma once

#include "runtime/programs/device_libraries.h"
#include "runtime/programs/program.h"
#include "runtime/programs/registry.h"

namespace pinion::runtime {

/// An image on its way into a program.
struct Unit {
    explicit Unit(std::shared_ptr<const Image> from)
        : image(std::move(from)), constants(image->constants()) {}

    std::shared_ptr<const Image> image;
    ConstantValues constants;
    std::string options; // the caller's, for compiling
    Program::Ptr object; // once it has been compiled
};

class ProgramManager {
public:
    ProgramManager(std::shared_ptr<const Target> target, std::shared_ptr<Registry> registry,
                   const pinion_program_manager_options &options);

    const Target &target() const { return *target_; }
    const Registry &registry() const { return *registry_; }
    const std::vector<pi_device> &devices() const { return devices_; }
    void require_device(pi_device device) const;
    /// Throws for an ID that is built in, or not in use.
    std::shared_ptr<const Choice> kernel(pinion_kernel_id id) const;

    /// The images that stand for a kernel: its own, unless a file overrides them.
    const Images &images_of(const Choice &choice) const;
    /// The best for the device, or null.
    std::shared_ptr<const Image> select(const Images &images, pi_device device);
    [[noreturn]] void fail_to_select(const Choice &choice, pi_device device) const;

    /// For source and SPIR-V.
    Program::Ptr compile(pi_device device, const Unit &unit);
    /// Several units are all source or SPIR-V. Device libraries are added.
    Program::Ptr executable(pi_device device, std::vector<Unit> units,
                            const std::string &link_options);

private:
    std::shared_ptr<const Image> choose(const Images &images, pi_device device) const;
    bool can_compile(const Image &image, pi_device device) const;
    std::string compile_options(const Unit &unit) const;
    std::string key_of(pi_device device, const Unit &unit) const;
    Program::Ptr make_executable(pi_device device, std::vector<Unit> units,
                                 const std::string &link_options);

    std::shared_ptr<const Target> target_;
    std::shared_ptr<Registry> registry_;
    std::vector<pi_device> devices_;
    bool requires_jit_;
    Images override_;
    std::optional<std::string> compile_options_;
    std::optional<std::string> link_options_;
    DeviceLibraries device_libraries_;
    OnceCache<size_t> selections_; // an index, so that no image is kept alive by it
    OnceCache<Program> programs_;
};

} // namespace pinion::runtime
