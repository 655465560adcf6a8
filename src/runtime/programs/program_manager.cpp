#include "runtime/programs/program_manager.h"

#include "formats/fields.h"
#include "support/settings.h"

namespace pinion::runtime {
namespace {

constexpr size_t default_program_limit = 1024;
constexpr size_t selection_limit = 1 << 16;

} // namespace

ProgramManager::ProgramManager(std::shared_ptr<const PluginContext> context,
                               std::shared_ptr<Registry> registry,
                               const pinion_program_manager_options &options)
    : builder_(std::move(context), options), registry_(std::move(registry)),
      devices_(
          pi().list<pi_device>(pi().piContextGetInfo, pi().context.get(), PI_CONTEXT_INFO_DEVICES)),
      device_libraries_(options.device_libraries ? options.device_libraries
                                                 : setting("PINION_DEVICE_LIBRARIES").value_or("")),
      selections_(selection_limit),
      programs_(options.program_limit != 0 ? options.program_limit : default_program_limit) {}

void ProgramManager::require_device(pi_device device) const {
    if (std::ranges::count(devices_, device) == 0)
        fail(PI_ERROR_INVALID_DEVICE, "{} is not a device of the manager's context",
             static_cast<void *>(device));
}

std::shared_ptr<const KernelEntry> ProgramManager::kernel(pinion_kernel_id id) const {
    std::shared_ptr<const KernelEntry> entry = registry_->kernel(id);
    if (!entry)
        fail(PI_ERROR_INVALID_KERNEL_NAME, "the manager's registry has no kernel with ID {}", id);
    if (entry->images.empty())
        fail(PI_ERROR_UNSUPPORTED_FEATURE,
             "kernel '{}' is built in, and PI has no call that makes such a kernel", entry->name);
    return entry;
}

std::shared_ptr<const CodeImage> ProgramManager::select(const CodeImages &images,
                                                        pi_device device) {
    std::string key = format("{}", static_cast<void *>(device));
    for (const auto &image : images)
        key += format(" {}", image->serial());
    const size_t index = *selections_.get(key, [&] {
        return std::make_shared<size_t>(std::ranges::find(images, builder_.select(images, device)) -
                                        images.begin());
    });
    return index < images.size() ? images[index] : nullptr;
}

// A unit's part of a cache key. A native image reads its constants at each launch, so they are not
// in its key.
std::string ProgramManager::key_of(pi_device device, const CompileUnit &unit) const {
    std::string key = format("{} {}", static_cast<void *>(device), unit.image->serial());
    if (unit.image->form() == PINION_IMAGE_NATIVE)
        return key;
    append_field(key, builder_.compile_options(unit));
    for (const auto &[id, value] : unit.constants.changes())
        key += fields({std::to_string(id), value});
    return key;
}

Program::Ptr ProgramManager::compile(pi_device device, const CompileUnit &unit) {
    return programs_.get(
        fields({"object", key_of(device, unit)}), [&] { return builder_.compile(device, unit); },
        std::mem_fn(&Program::is_current));
}

// The units are sorted by their code's hash, so that neither this cache nor the one on disk depends
// on the order of registration.
Program::Ptr ProgramManager::executable(pi_device device, std::vector<CompileUnit> units,
                                        const std::string &link_options) {
    std::ranges::stable_sort(
        units, {}, [](const CompileUnit &unit) { return std::string_view(unit.image->digest()); });
    const std::string options = builder_.link_options(units, link_options);
    std::string key = fields({"executable", options});
    for (const CompileUnit &unit : units) {
        append_field(key, key_of(device, unit));
        // A stale object that the caller holds must be linked as it is, so its address joins the
        // key.
        if (unit.object && !unit.object->is_current())
            append_field(key, format("{}", static_cast<void *>(unit.object.get())));
    }
    return programs_.get(
        key, [&] { return make_executable(device, std::move(units), options); },
        std::mem_fn(&Program::is_current));
}

Program::Ptr ProgramManager::make_executable(pi_device device, std::vector<CompileUnit> units,
                                             const std::string &link_options) {
    uint32_t mask = 0;
    for (const CompileUnit &unit : units)
        mask |= unit.image->form() == PINION_IMAGE_SPIRV ? unit.image->info().device_libraries : 0;
    for (auto &library : device_libraries_.needed(
             mask, pi().text(pi().piDeviceGetInfo, device, PI_DEVICE_INFO_EXTENSIONS)))
        units.emplace_back(std::move(library));

    if (const CompileUnit &only = units.front(); units.size() == 1 && !only.object)
        return builder_.build(device, only, link_options);
    std::vector<Program::Ptr> objects;
    for (const CompileUnit &unit : units)
        objects.push_back(unit.object ? unit.object : compile(device, unit));
    return builder_.link(device, objects, link_options);
}

} // namespace pinion::runtime
