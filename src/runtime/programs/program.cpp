#include "runtime/programs/program.h"

namespace pinion::runtime {
namespace {

pi_program create_native(const PluginContext &pi, pi_device device, const Descriptor &descriptor) {
    std::vector<pi_device_binary_property> metadata;
    for (const auto &property : descriptor.properties(__SYCL_PI_PROPERTY_SET_PROGRAM_METADATA))
        metadata.push_back(const_cast<pi_device_binary_property>(&property));
    const size_t size = descriptor.code().size();
    const unsigned char *code = descriptor.get().BinaryStart;
    pi_program program = nullptr;
    PINION_CALL(pi, piProgramCreateWithBinary, pi.context.get(), 1, &device, &size, &code,
                metadata.size(), metadata.data(), nullptr, &program);
    return program;
}

} // namespace

Program::Ptr Program::create(std::shared_ptr<const PluginContext> shared_pi, pi_device device,
                             const CodeImage &image, const ConstantValues &constants) {
    const PluginContext &pi = *shared_pi;
    const std::string_view code = image.descriptor().code();
    Ptr program = std::make_shared<Program>(std::move(shared_pi), device, nullptr);
    program->is_from_source_ = image.form() == PINION_IMAGE_SOURCE;
    pi_program handle = nullptr;
    if (program->is_from_source_)
        PINION_CALL(pi, pinionProgramCreateWithSource, pi.context.get(), code.data(), code.size(),
                    &handle);
    else if (image.form() == PINION_IMAGE_SPIRV)
        PINION_CALL(pi, piProgramCreate, pi.context.get(), code.data(), code.size(), &handle);
    else
        handle = create_native(pi, device, image.descriptor());
    program->handle_.reset(handle);
    if (image.form() == PINION_IMAGE_SPIRV)
        for (const auto &[id, value] : constants.changes())
            PINION_CALL(pi, piextProgramSetSpecializationConstant, handle, id, value.size(),
                        value.data());
    return program;
}

// Throws a BuildError if a compile, link or build has failed. Our plugins' messages quote the log's
// first error. A foreign plugin's do not, so the whole log is appended.
void Program::check_step(pi_result result, const char *call) const {
    if (result == PI_SUCCESS)
        return;
    const std::string message = pi_->describe(result, call);
    const std::string log = handle_ ? pi_->text(pi_->piProgramGetBuildInfo, handle(), device_,
                                                PI_PROGRAM_BUILD_INFO_LOG)
                                    : "";
    throw BuildError(result,
                     format("on '{}': {}{}", pi_->name_of(device_), message,
                            pi_->is_foreign() ? ":\n" + log : ""),
                     log);
}

Program::Ptr Program::compile(std::shared_ptr<const PluginContext> pi, pi_device device,
                              const CodeImage &image, const ConstantValues &constants,
                              const std::string &options) {
    Ptr program = create(std::move(pi), device, image, constants);
    program->check_step(program->pi().piProgramCompile(program->handle(), 1, &device,
                                                       options.c_str(), 0, nullptr, nullptr,
                                                       nullptr, nullptr),
                        "piProgramCompile");
    return program;
}

Program::Ptr Program::build(std::shared_ptr<const PluginContext> pi, pi_device device,
                            const CodeImage &image, const ConstantValues &constants,
                            const std::string &options) {
    Ptr program = create(std::move(pi), device, image, constants);
    program->check_step(program->pi().piProgramBuild(program->handle(), 1, &device, options.c_str(),
                                                     nullptr, nullptr),
                        "piProgramBuild");
    return program;
}

Program::Ptr Program::link(std::shared_ptr<const PluginContext> pi, pi_device device,
                           const std::vector<Ptr> &objects, const std::string &options) {
    std::vector<pi_program> handles;
    for (const Ptr &object : objects)
        handles.push_back(object->handle());
    Ptr program = std::make_shared<Program>(std::move(pi), device, nullptr);
    program->objects_ = objects;
    pi_program linked = nullptr;
    const pi_result result = program->pi().piProgramLink(
        program->pi().context.get(), 1, &device, options.c_str(),
        static_cast<pi_uint32>(handles.size()), handles.data(), nullptr, nullptr, &linked);
    program->handle_.reset(linked);
    program->check_step(result, "piProgramLink");
    return program;
}

// With a plugin that cannot be asked, source always counts as stale, since it may include headers,
// and other code as current.
bool Program::is_current() const {
    pi_bool answer = !is_from_source_;
    if (pi_->pinionProgramIsCurrent)
        PINION_CALL(*pi_, pinionProgramIsCurrent, handle(), device_, &answer);
    return answer && std::ranges::all_of(objects_, &Program::is_current);
}

std::shared_ptr<SharedKernel> Program::kernel(const std::string &name, bool may_follow_pointers) {
    return kernels_.get(name, [&] {
        const PluginContext &pi = *pi_;
        pi_kernel handle = nullptr;
        PINION_CALL(pi, piKernelCreate, handle_.get(), name.c_str(), &handle);
        Held<pi_kernel> held(handle, pi.piKernelRelease);
        // The result is ignored: a plugin with no USM may refuse the setting, and does not need it.
        if (const pi_bool yes = PI_TRUE; may_follow_pointers)
            pi.piKernelSetExecInfo(handle, PI_USM_INDIRECT_ACCESS, sizeof yes, &yes);
        return std::make_shared<SharedKernel>(
            std::move(held),
            pi.value<pi_uint32>(pi.piKernelGetInfo, handle, PI_KERNEL_INFO_NUM_ARGS));
    });
}

} // namespace pinion::runtime
