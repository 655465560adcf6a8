#include "runtime/programs/program_builder.h"

#include "support/settings.h"

namespace pinion::runtime {
namespace {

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

// An image's own options, less the -ftarget- hints that DPC++ leaves there for Intel's GPUs. Its
// own runtime removes them too.
std::string own_options(const CodeImage &image, const char *given) {
    constexpr std::string_view hint = " -ftarget-";
    std::string options = format(" {}", given);
    for (size_t at = options.find(hint); image.is_from_dpcpp() && at != std::string::npos;
         at = options.find(hint, at))
        options.erase(at, options.find(' ', at + 1) - at);
    return options.erase(0, 1);
}

} // namespace

ProgramBuilder::ProgramBuilder(std::shared_ptr<const PluginContext> pi,
                               const pinion_program_manager_options &options)
    : pi_(std::move(pi)), requires_jit_(options.requires_jit),
      override_(read_override(given_or_set(options.override_image, "PINION_OVERRIDE_IMAGE"))),
      compile_options_(given_or_set(options.compile_options, "PINION_COMPILE_OPTIONS")),
      link_options_(given_or_set(options.link_options, "PINION_LINK_OPTIONS")) {}

const CodeImages &ProgramBuilder::with_override(const CodeImages &images) const {
    return override_.empty() || images.empty() ? images : override_;
}

bool ProgramBuilder::can_compile(const CodeImage &image, pi_device device) const {
    const PluginContext &pi = *pi_;
    if (image.form() == PINION_IMAGE_NATIVE ||
        !pi.value<pi_bool>(pi.piDeviceGetInfo, device, PI_DEVICE_INFO_COMPILER_AVAILABLE))
        return false;
    return image.form() == PINION_IMAGE_SOURCE
               ? pi.pinionProgramCreateWithSource != nullptr
               : !pi.text(pi.piDeviceGetInfo, device, PI_DEVICE_INFO_IL_VERSION).empty();
}

// The order of preference is a native binary that the plugin accepts, then SPIR-V, then source. An
// image whose constants cannot be set is the last resort.
std::shared_ptr<const CodeImage> ProgramBuilder::select(const CodeImages &images,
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

void ProgramBuilder::fail_to_select(const CodeImages &images, const std::string &kernel,
                                    pi_device device) const {
    std::vector<std::string> targets;
    bool needs_compiler = false;
    for (const auto &image : images) {
        targets.emplace_back(image->info().descriptor->DeviceTargetSpec);
        needs_compiler |= image->form() != PINION_IMAGE_NATIVE;
    }
    fail(PI_ERROR_INVALID_BINARY, "{} has images for {}, and none runs on '{}'{}",
         kernel.empty() ? "the code" : format("kernel '{}'", kernel), join(targets, ", "),
         pi_->name_of(device),
         needs_compiler  ? ", which has no compiler for them"
         : requires_jit_ ? ", since compiling is required"
                         : "");
}

std::string ProgramBuilder::compile_options(const CompileUnit &unit) const {
    return compile_options_.value_or(joined(
        unit.options, own_options(*unit.image, unit.image->info().descriptor->CompileOptions)));
}

std::string ProgramBuilder::link_options(std::span<const CompileUnit> units,
                                         const std::string &given) const {
    if (units.front().image->form() == PINION_IMAGE_NATIVE)
        return "";
    std::string options = given;
    for (const CompileUnit &unit : units)
        options =
            joined(options, own_options(*unit.image, unit.image->info().descriptor->LinkOptions));
    return link_options_.value_or(options);
}

Program::Ptr ProgramBuilder::compile(pi_device device, const CompileUnit &unit) const {
    return Program::compile(pi_, device, *unit.image, unit.constants, compile_options(unit));
}

Program::Ptr ProgramBuilder::build(pi_device device, const CompileUnit &unit,
                                   const std::string &link_options) const {
    const bool is_native = unit.image->form() == PINION_IMAGE_NATIVE;
    return Program::build(pi_, device, *unit.image, unit.constants,
                          is_native ? "" : joined(compile_options(unit), link_options));
}

Program::Ptr ProgramBuilder::link(pi_device device, const std::vector<Program::Ptr> &objects,
                                  const std::string &link_options) const {
    return Program::link(pi_, device, objects, link_options);
}

} // namespace pinion::runtime
