#include "runtime/programs/program_manager.h"

#include "support/fields.h"
#include "support/settings.h"

namespace pinion::runtime {
namespace {

constexpr size_t default_program_limit = 1024;
constexpr size_t selection_limit = 1 << 16;

std::optional<std::string> given_or_set(const char *given, const char *variable) {
    return given ? std::optional<std::string>(given) : setting(variable);
}

CodeImages read_override(const std::optional<std::string> &path) {
    try {
        return path && !path->empty() ? CodeImage::from_file(*path) : CodeImages();
    } catch (const Error &error) {
        fail(PI_ERROR_INVALID_VALUE, "the overriding image (PINION_OVERRIDE_IMAGE) is unusable: {}",
             error.what());
    }
}

std::string joined(std::string_view first, std::string_view second) {
    return format("{}{}{}", first, first.empty() || second.empty() ? "" : " ", second);
}

// DPC++ leaves hints for Intel's GPUs among an image's options, and its own runtime takes them out.
std::string own_options(const CodeImage &image, const char *given) {
    constexpr std::string_view hint = " -ftarget-";
    std::string options = format(" {}", given);
    for (size_t at = options.find(hint); image.is_from_dpcpp() && at != std::string::npos;
         at = options.find(hint, at))
        options.erase(at, options.find(' ', at + 1) - at);
    return options.erase(0, 1);
}

} // namespace

ProgramManager::ProgramManager(std::shared_ptr<const PluginContext> pi,
                               std::shared_ptr<Registry> registry,
                               const pinion_program_manager_options &options)
    : pi_(std::move(pi)), registry_(std::move(registry)),
      devices_(
          pi_->list<pi_device>(pi_->piContextGetInfo, pi_->context.get(), PI_CONTEXT_INFO_DEVICES)),
      requires_jit_(options.requires_jit),
      override_(read_override(given_or_set(options.override_image, "PINION_OVERRIDE_IMAGE"))),
      compile_options_(given_or_set(options.compile_options, "PINION_COMPILE_OPTIONS")),
      link_options_(given_or_set(options.link_options, "PINION_LINK_OPTIONS")),
      device_libraries_(
          given_or_set(options.device_libraries, "PINION_DEVICE_LIBRARIES").value_or("")),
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

const CodeImages &ProgramManager::images_of(const KernelEntry &entry) const {
    return override_.empty() || entry.images.empty() ? entry.images : override_;
}

bool ProgramManager::can_compile(const CodeImage &image, pi_device device) const {
    const PluginContext &pi = *pi_;
    if (image.form() == PINION_IMAGE_NATIVE ||
        !pi.value<pi_bool>(pi.piDeviceGetInfo, device, PI_DEVICE_INFO_COMPILER_AVAILABLE))
        return false;
    return image.form() == PINION_IMAGE_SOURCE
               ? pi.pinionProgramCreateWithSource != nullptr
               : !pi.text(pi.piDeviceGetInfo, device, PI_DEVICE_INFO_IL_VERSION).empty();
}

// Finished code comes first, and the plugin knows which runs. Then SPIR-V, and then source.
std::shared_ptr<const CodeImage> ProgramManager::choose(const CodeImages &images,
                                                        pi_device device) const {
    for (const bool folded : {false, true}) {
        CodeImages natives;
        std::vector<pi_device_binary> descriptors;
        std::shared_ptr<const CodeImage> portable;
        for (const auto &image : images) {
            if (image->has_constants_folded() != folded)
                continue;
            if (image->form() == PINION_IMAGE_NATIVE && !requires_jit_) {
                natives.push_back(image);
                descriptors.push_back(const_cast<pi_device_binary>(image->info().descriptor));
            } else if ((!portable || image->form() > portable->form()) &&
                       can_compile(*image, device)) {
                portable = image;
            }
        }
        if (pi_uint32 index = 0;
            !natives.empty() && pi_->piextDeviceSelectBinary(device, descriptors.data(),
                                                             static_cast<pi_uint32>(natives.size()),
                                                             &index) == PI_SUCCESS)
            return natives.at(index);
        if (portable)
            return portable;
    }
    return nullptr;
}

std::shared_ptr<const CodeImage> ProgramManager::select(const CodeImages &images,
                                                        pi_device device) {
    std::string key = format("{}", static_cast<void *>(device));
    for (const auto &image : images)
        key += format(" {}", image->serial());
    const size_t index = *selections_.get(key, [&] {
        return std::make_shared<size_t>(std::ranges::find(images, choose(images, device)) -
                                        images.begin());
    });
    return index < images.size() ? images[index] : nullptr;
}

void ProgramManager::fail_to_select(const KernelEntry &entry, pi_device device) const {
    std::vector<std::string> targets;
    bool needs_compiler = false;
    for (const auto &image : images_of(entry)) {
        targets.emplace_back(image->info().descriptor->DeviceTargetSpec);
        needs_compiler |= image->form() != PINION_IMAGE_NATIVE;
    }
    fail(PI_ERROR_INVALID_BINARY, "{} has images for {}, and none runs on '{}'{}",
         entry.name.empty() ? "the code" : format("kernel '{}'", entry.name), join(targets, ", "),
         pi_->name_of(device),
         needs_compiler  ? ", which has no compiler for them"
         : requires_jit_ ? ", since compiling is required"
                         : "");
}

std::string ProgramManager::compile_options(const CompileUnit &unit) const {
    return compile_options_.value_or(joined(
        unit.options, own_options(*unit.image, unit.image->info().descriptor->CompileOptions)));
}

// A native image reads its constants at each launch, so they make no difference to its program.
std::string ProgramManager::key_of(pi_device device, const CompileUnit &unit) const {
    std::string key = format("{} {}", static_cast<void *>(device), unit.image->serial());
    if (unit.image->form() == PINION_IMAGE_NATIVE)
        return key;
    append_field(key, compile_options(unit));
    for (const auto &[id, value] : unit.constants.changes())
        key += fields({std::to_string(id), value});
    return key;
}

Program::Ptr ProgramManager::compile(pi_device device, const CompileUnit &unit) {
    return programs_.get(
        fields({"object", key_of(device, unit)}),
        [&] {
            return Program::compile(pi_, device, *unit.image, unit.constants,
                                    compile_options(unit));
        },
        std::mem_fn(&Program::is_current));
}

// Units are sorted by their code, so that the order of registration makes no difference to a cache.
Program::Ptr ProgramManager::executable(pi_device device, std::vector<CompileUnit> units,
                                        const std::string &link_options) {
    std::ranges::stable_sort(
        units, {}, [](const CompileUnit &unit) { return std::string_view(unit.image->digest()); });
    std::string options = link_options;
    for (const CompileUnit &unit : units)
        options =
            joined(options, own_options(*unit.image, unit.image->info().descriptor->LinkOptions));
    options =
        units.front().image->form() == PINION_IMAGE_NATIVE ? "" : link_options_.value_or(options);
    std::string key = fields({"executable", options});
    for (const CompileUnit &unit : units) {
        append_field(key, key_of(device, unit));
        // The caller's object keeps its code, even if its image would now compile to another.
        if (unit.object && !unit.object->is_current())
            append_field(key, format("{}", static_cast<void *>(unit.object.get())));
    }
    return programs_.get(
        key, [&] { return make_executable(device, std::move(units), options); },
        std::mem_fn(&Program::is_current));
}

Program::Ptr ProgramManager::make_executable(pi_device device, std::vector<CompileUnit> units,
                                             const std::string &link_options) {
    const PluginContext &pi = *pi_;
    uint32_t mask = 0;
    for (const CompileUnit &unit : units)
        mask |= unit.image->form() == PINION_IMAGE_SPIRV ? unit.image->info().device_libraries : 0;
    for (auto &library : device_libraries_.needed(
             mask, pi.text(pi.piDeviceGetInfo, device, PI_DEVICE_INFO_EXTENSIONS)))
        units.emplace_back(std::move(library));

    if (const CompileUnit &only = units.front(); units.size() == 1 && !only.object) {
        const bool is_native = only.image->form() == PINION_IMAGE_NATIVE;
        return Program::build(pi_, device, *only.image, only.constants,
                              is_native ? "" : joined(compile_options(only), link_options));
    }
    std::vector<Program::Ptr> objects;
    for (const CompileUnit &unit : units)
        objects.push_back(unit.object ? unit.object : compile(device, unit));
    return Program::link(pi_, device, objects, link_options);
}

} // namespace pinion::runtime
