#include "runtime/programs/bundle.h"

namespace pinion::runtime {
namespace {

constexpr const char *state_names[] = {"input", "object", "executable"};

std::vector<pi_device> devices_for(const ProgramManager &manager,
                                   const pinion_bundle_options &options) {
    if (options.device_count == 0)
        return manager.devices();
    if (!options.devices)
        fail(PI_ERROR_INVALID_VALUE, "device_count is {}, but devices is null",
             options.device_count);
    std::vector<pi_device> devices;
    for (pi_device device : std::span(options.devices, options.device_count)) {
        manager.require_device(device);
        if (std::ranges::count(devices, device) == 0)
            devices.push_back(device);
    }
    return devices;
}

std::vector<std::shared_ptr<const KernelEntry>> entries_for(const ProgramManager &manager,
                                                            const pinion_bundle_options &options) {
    if (!options.kernels && options.kernel_count != 0)
        fail(PI_ERROR_INVALID_VALUE, "kernel_count is {}, but kernels is null",
             options.kernel_count);
    if (!options.kernels)
        return manager.registry().entries();
    std::vector<std::shared_ptr<const KernelEntry>> entries;
    for (const pinion_kernel_id id : std::span(options.kernels, options.kernel_count))
        entries.push_back(manager.kernel(id));
    return entries;
}

// Device images have one identity if they come from the same code images and are for the same
// device, whatever their constants.
auto identity_of(const DeviceImage &image) {
    std::pair<pi_device, std::set<uint64_t>> identity{image.device, {}};
    for (const CompileUnit &unit : image.units)
        identity.second.insert(unit.image->serial());
    return identity;
}

} // namespace

const CompileUnit *DeviceImage::unit_for(const KernelEntry &kernel) const {
    for (const CompileUnit &unit : units)
        if (std::ranges::count(manager->images_of(kernel), unit.image) != 0)
            return &unit;
    return nullptr;
}

bool DeviceImage::has_kernel(pinion_kernel_id id) const {
    const std::shared_ptr<const KernelEntry> kernel = manager->registry().kernel(id);
    return kernel && unit_for(*kernel);
}

Bundle Bundle::gather(std::shared_ptr<ProgramManager> shared,
                      const pinion_bundle_options &options) {
    ProgramManager &manager = *shared;
    if (static_cast<unsigned>(options.state) > PINION_BUNDLE_EXECUTABLE)
        fail(PI_ERROR_INVALID_VALUE, "{} is no state of a bundle", static_cast<int>(options.state));
    Bundle input(std::move(shared), PINION_BUNDLE_INPUT, devices_for(manager, options));
    std::set<std::pair<pi_device, uint64_t>> seen;
    // Adds the device's best image, unless the bundle has it or the caller's selector rejects it.
    // False if none of the images runs on the device.
    const auto add_best = [&](const CodeImages &images, pi_device device) {
        const std::shared_ptr<const CodeImage> image = manager.select(images, device);
        if (image && seen.emplace(device, image->serial()).second &&
            (!options.select || options.select(&image->info(), device, options.user_data)))
            input.images_.push_back({input.manager_, device, {CompileUnit(image)}});
        return image != nullptr;
    };
    for (const auto &entry : entries_for(manager, options)) {
        bool runs = false;
        for (pi_device device : input.devices_) {
            runs |= add_best(manager.images_of(*entry), device);
            for (const auto &library : entry->libraries)
                if (library->form() != PINION_IMAGE_NATIVE)
                    add_best({library}, device);
        }
        if (options.kernels && !runs)
            manager.fail_to_select(*entry, input.devices_.front());
    }
    return options.state == PINION_BUNDLE_INPUT    ? input
           : options.state == PINION_BUNDLE_OBJECT ? input.compile("")
                                                   : input.build("");
}

void Bundle::require_state(pinion_bundle_state wanted) const {
    if (state_ != wanted)
        fail(PI_ERROR_INVALID_OPERATION, "the bundle is in the {} state, not the {} state",
             state_names[state_], state_names[wanted]);
}

Bundle Bundle::compile(const std::string &options) const {
    require_state(PINION_BUNDLE_INPUT);
    Bundle object = *this;
    object.state_ = PINION_BUNDLE_OBJECT;
    for (DeviceImage &image : object.images_) {
        CompileUnit &unit = image.units.front();
        unit.options = options;
        if (!image.is_native())
            image.program = unit.object = manager_->compile(image.device, unit);
    }
    return object;
}

void Bundle::add_executable(pi_device device, std::vector<CompileUnit> units,
                            const std::string &options) {
    Program::Ptr program = manager_->executable(device, units, options);
    images_.push_back({manager_, device, std::move(units), std::move(program)});
}

Bundle Bundle::build(const std::string &options) const {
    require_state(PINION_BUNDLE_INPUT);
    std::map<pi_device, std::vector<CompileUnit>> libraries;
    for (const DeviceImage &image : images_)
        if (image.is_library())
            libraries[image.device].push_back(image.units.front());
    Bundle executable(manager_, PINION_BUNDLE_EXECUTABLE, devices_);
    for (const DeviceImage &image : images_) {
        if (image.is_library())
            continue;
        std::vector<CompileUnit> units =
            image.is_native() ? std::vector<CompileUnit>() : libraries[image.device];
        units.insert(units.begin(), image.units.front());
        for (CompileUnit &unit : units)
            unit.options = options;
        executable.add_executable(image.device, std::move(units), "");
    }
    return executable;
}

Bundle Bundle::link(const std::vector<Bundle> &objects, const std::string &options) {
    std::vector<Bundle> common = objects;
    std::vector<pi_device> devices = objects.front().devices_;
    for (const Bundle &object : objects) {
        object.require_state(PINION_BUNDLE_OBJECT);
        std::erase_if(devices, [&](pi_device device) {
            return std::ranges::count(object.devices_, device) == 0;
        });
    }
    for (Bundle &object : common)
        object.devices_ = devices;
    const Bundle all = join(common);
    if (devices.empty())
        fail(PI_ERROR_INVALID_DEVICE, "the bundles have no device in common");

    Bundle executable(all.manager_, PINION_BUNDLE_EXECUTABLE, devices);
    for (pi_device device : devices) {
        std::vector<CompileUnit> units;
        for (const DeviceImage &image : all.images_) {
            if (image.device == device && image.is_native())
                executable.add_executable(device, image.units, options);
            else if (image.device == device)
                units.push_back(image.units.front());
        }
        if (!units.empty())
            executable.add_executable(device, std::move(units), options);
    }
    return executable;
}

Bundle Bundle::join(const std::vector<Bundle> &bundles) {
    const Bundle &first = bundles.front();
    Bundle joined(first.manager_, first.state_, first.devices_);
    std::set<decltype(identity_of(first.images_.front()))> seen;
    for (const Bundle &bundle : bundles) {
        if (bundle.manager_ != first.manager_)
            fail(PI_ERROR_INVALID_CONTEXT, "the bundles are of different program managers");
        bundle.require_state(first.state_);
        if (!std::ranges::is_permutation(bundle.devices_, first.devices_))
            fail(PI_ERROR_INVALID_DEVICE, "the bundles are for different devices");
        for (const DeviceImage &image : bundle.images_)
            if (seen.insert(identity_of(image)).second)
                joined.images_.push_back(image);
    }
    return joined;
}

std::vector<pinion_kernel_id> Bundle::kernel_ids() const {
    std::set<std::shared_ptr<const CodeImage>> own;
    for (const DeviceImage &image : images_)
        for (const CompileUnit &unit : image.units)
            own.insert(unit.image);
    const auto is_own = [&](const auto &image) { return own.contains(image); };
    std::vector<pinion_kernel_id> ids;
    for (const auto &entry : manager_->registry().entries())
        if (entry->id != 0 && std::ranges::any_of(manager_->images_of(*entry), is_own))
            ids.push_back(entry->id);
    std::ranges::sort(ids);
    return ids;
}

Kernel Bundle::kernel(pi_device device, pinion_kernel_id id) const {
    require_state(PINION_BUNDLE_EXECUTABLE);
    if (!device && devices_.size() != 1)
        fail(PI_ERROR_INVALID_DEVICE, "device is null, but the bundle has {} devices",
             devices_.size());
    device = device ? device : devices_.front();
    manager_->require_device(device);
    const std::shared_ptr<const KernelEntry> entry = manager_->kernel(id);
    for (const DeviceImage &image : images_)
        if (const CompileUnit *unit = image.device == device ? image.unit_for(*entry) : nullptr)
            return {image.program, *unit, entry->name};
    fail(PI_ERROR_INVALID_KERNEL_NAME, "the bundle has no kernel '{}' for '{}'", entry->name,
         manager_->pi().name_of(device));
}

const ConstantValues &Bundle::constants_with(std::string_view name, size_t size) const {
    const ConstantValues *first = nullptr;
    std::set<std::string> known;
    for (const DeviceImage &image : images_) {
        for (const CompileUnit &unit : image.units) {
            if (unit.constants.has(name)) {
                unit.constants.check_size(name, size);
                first = first ? first : &unit.constants;
            }
            for (const auto &[other, constant] : unit.image->constants().by_name)
                known.insert(other);
        }
    }
    if (!first)
        fail(PI_ERROR_INVALID_VALUE, "the bundle has no constant '{}'; it has: {}", name,
             known.empty() ? "none" : pinion::join({known.begin(), known.end()}, ", "));
    return *first;
}

void Bundle::set_constant(std::string_view name, std::string_view value) {
    require_state(PINION_BUNDLE_INPUT);
    constants_with(name, value.size());
    for (DeviceImage &image : images_)
        if (ConstantValues &constants = image.units.front().constants; constants.has(name))
            constants.set(name, value);
}

} // namespace pinion::runtime
