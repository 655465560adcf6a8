#include "runtime/sessions/built_program.h"

#include "formats/fields.h"

namespace pinion::runtime {
namespace {

// A single image is built without selection: if it does not run, the plugin's error says why.
std::shared_ptr<const CodeImage> image_for(const ProgramBuilder &builder, pi_device device,
                                           const Code &code) {
    const CodeImages &images = builder.with_override(code.images);
    const std::shared_ptr<const CodeImage> image =
        images.size() == 1 ? images.front() : builder.select(images, device);
    if (!image)
        builder.fail_to_select(images, "", device);
    return image;
}

} // namespace

Code::Code(const pinion_code &given) : options(given.options ? given.options : "") {
    if (!given.source == !given.binary)
        fail(PI_ERROR_INVALID_VALUE, "the code has {} source {} a binary",
             given.source ? "both" : "neither", given.source ? "and" : "nor");
    images = CodeImage::from_code(
        given.source ? PlainCode{*given.source ? given.source : "\n", true}
                     : PlainCode{{static_cast<const char *>(given.binary), given.binary_size}});
    for (size_t i = 0; i < given.constant_count; ++i) {
        if (!given.constants || !given.constants[i].name || !given.constants[i].value)
            fail(PI_ERROR_INVALID_VALUE, "constant {} lacks its name or its value", i);
        const auto &[name, value, size] = given.constants[i];
        constants[name].assign(static_cast<const char *>(value), size);
    }
    key = fields({options, std::to_string(images.size())});
    for (const auto &image : images)
        key += fields({image->digest(), image->info().descriptor->DeviceTargetSpec,
                       image->info().descriptor->CompileOptions});
    for (const auto &[name, value] : constants)
        key += fields({name, value});
}

BuiltProgram::BuiltProgram(const ProgramBuilder &builder, const pinion_device_info &device,
                           const Code &code)
    : unit_(image_for(builder, device.handle, code)) {
    const bool is_source = unit_.image->form() == PINION_IMAGE_SOURCE;
    unit_.options = trimmed(format(
        "{} {}", code.options, is_source ? device.build_options : device.settings->build_options));
    for (const auto &[name, value] : code.constants) {
        if (!unit_.constants.has(name))
            fail(PI_ERROR_INVALID_VALUE, "the code for {} has no constant '{}'", device.id, name);
        unit_.constants.check_size(name, value.size());
        unit_.constants.set(name, value);
    }
    program_ = builder.build(device.handle, unit_, builder.link_options({&unit_, 1}, ""));
}

const Kernel &BuiltProgram::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (const auto known = kernels_.find(name); known != kernels_.end())
        return known->second;
    return kernels_.try_emplace(std::string(name), program_, unit_, std::string(name))
        .first->second;
}

} // namespace pinion::runtime
