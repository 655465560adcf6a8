// Kernel bundles, as in SYCL: a set of device images that are all in the input, the object or the
// executable state, and the steps from one state to the next.
#pragma once

#include "runtime/programs/kernel.h"
#include "runtime/programs/program_manager.h"

namespace pinion::runtime {

/// A bundle's code for one device. It has one unit, or several once they have been linked.
struct DeviceImage {
    std::shared_ptr<ProgramManager> manager;
    pi_device device;
    std::vector<CompileUnit> units;
    Program::Ptr program; // null in the input state, and for native code in the object state

    bool is_native() const { return units.front().image->form() == PINION_IMAGE_NATIVE; }
    bool is_library() const { return units.front().image->is_library(); }
    /// The unit that has the kernel, or null.
    const CompileUnit *unit_for(const KernelEntry &kernel) const;
    bool has_kernel(pinion_kernel_id id) const;
};

/// A bundle is a value: compiling, linking and joining each return a new one. Only `set_constant`
/// changes it, and the caller must lock around that.
class Bundle {
public:
    static Bundle gather(std::shared_ptr<ProgramManager> shared_manager,
                         const pinion_bundle_options &options);
    static Bundle link(const std::vector<Bundle> &objects, const std::string &options);
    static Bundle join(const std::vector<Bundle> &bundles);
    Bundle compile(const std::string &options) const;
    Bundle build(const std::string &options) const;

    pinion_bundle_state state() const { return state_; }
    const std::vector<pi_device> &devices() const { return devices_; }
    const std::vector<DeviceImage> &images() const { return images_; }
    std::vector<pinion_kernel_id> kernel_ids() const;
    /// `device` may be null if the bundle is for only one.
    Kernel kernel(pi_device device, pinion_kernel_id id) const;

    void set_constant(std::string_view name, std::string_view value);
    /// The constants of the first unit that has one of this name. Throws if no unit has, or if the
    /// constant's size is not `size`.
    const ConstantValues &constants_with(std::string_view name, size_t size) const;

private:
    Bundle(std::shared_ptr<ProgramManager> manager, pinion_bundle_state state,
           std::vector<pi_device> devices)
        : manager_(std::move(manager)), state_(state), devices_(std::move(devices)) {}

    void require_state(pinion_bundle_state wanted) const;
    void add_executable(pi_device device, std::vector<CompileUnit> units,
                        const std::string &options);

    std::shared_ptr<ProgramManager> manager_;
    pinion_bundle_state state_;
    std::vector<pi_device> devices_;
    std::vector<DeviceImage> images_;
};

} // namespace pinion::runtime
