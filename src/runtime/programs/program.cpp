#include "runtime/programs/program.h"

namespace pinion::runtime {
namespace {

pi_program create_native(const Target &target, pi_device device, const Descriptor &descriptor) {
    std::vector<pi_device_binary_property> metadata;
    for (const auto &property : descriptor.properties(__SYCL_PI_PROPERTY_SET_PROGRAM_METADATA))
        metadata.push_back(const_cast<pi_device_binary_property>(&property));
    const size_t size = descriptor.code().size();
    const unsigned char *code = descriptor.get().BinaryStart;
    pi_program program = nullptr;
    PINION_CALL(target, piProgramCreateWithBinary, target.context.get(), 1, &device, &size, &code,
                metadata.size(), metadata.data(), nullptr, &program);
    return program;
}

} // namespace

Program::Ptr Program::create(std::shared_ptr<const Target> shared, pi_device device,
                             const Image &image, const ConstantValues &constants) {
    const Target &target = *shared;
    const std::string_view code = image.descriptor().code();
    Ptr program = std::make_shared<Program>(std::move(shared), device, nullptr);
    program->is_from_source_ = image.form() == PINION_IMAGE_SOURCE;
    pi_program handle = nullptr;
    if (program->is_from_source_)
        PINION_CALL(target, pinionProgramCreateWithSource, target.context.get(), code.data(),
                    code.size(), &handle);
    else if (image.form() == PINION_IMAGE_SPIRV)
        PINION_CALL(target, piProgramCreate, target.context.get(), code.data(), code.size(),
                    &handle);
    else
        handle = create_native(target, device, image.descriptor());
    program->handle_.reset(handle);
    if (image.form() == PINION_IMAGE_SPIRV)
        for (const auto &[id, value] : constants.changes())
            PINION_CALL(target, piextProgramSetSpecializationConstant, handle, id, value.size(),
                        value.data());
    return program;
}

// Our plugins put the log's first error in their message. For a foreign one, the log follows it.
void Program::check_step(pi_result result, const char *call) const {
    if (result == PI_SUCCESS)
        return;
    const std::string message = target_->describe(result, call);
    const std::string log = handle_ ? target_->text(target_->piProgramGetBuildInfo, handle(),
                                                    device_, PI_PROGRAM_BUILD_INFO_LOG)
                                    : "";
    throw BuildError(result,
                     format("on '{}': {}{}", target_->name_of(device_), message,
                            target_->is_foreign() ? ":\n" + log : ""),
                     log);
}

Program::Ptr Program::compile(std::shared_ptr<const Target> target, pi_device device,
                              const Image &image, const ConstantValues &constants,
                              const std::string &options) {
    Ptr program = create(std::move(target), device, image, constants);
    program->check_step(program->target().piProgramCompile(program->handle(), 1, &device,
                                                           options.c_str(), 0, nullptr, nullptr,
                                                           nullptr, nullptr),
                        "piProgramCompile");
    return program;
}

Program::Ptr Program::build(std::shared_ptr<const Target> target, pi_device device,
                            const Image &image, const ConstantValues &constants,
                            const std::string &options) {
    Ptr program = create(std::move(target), device, image, constants);
    program->check_step(program->target().piProgramBuild(program->handle(), 1, &device,
                                                         options.c_str(), nullptr, nullptr),
                        "piProgramBuild");
    return program;
}

Program::Ptr Program::link(std::shared_ptr<const Target> target, pi_device device,
                           const std::vector<Ptr> &objects, const std::string &options) {
    std::vector<pi_program> handles;
    for (const Ptr &object : objects)
        handles.push_back(object->handle());
    Ptr program = std::make_shared<Program>(std::move(target), device, nullptr);
    program->objects_ = objects;
    pi_program linked = nullptr;
    const pi_result result = program->target().piProgramLink(
        program->target().context.get(), 1, &device, options.c_str(),
        static_cast<pi_uint32>(handles.size()), handles.data(), nullptr, nullptr, &linked);
    program->handle_.reset(linked);
    program->check_step(result, "piProgramLink");
    return program;
}

// Where the plugin cannot be asked, only source is taken to depend on files.
bool Program::is_current() const {
    pi_bool answer = !is_from_source_;
    if (target_->pinionProgramIsCurrent)
        PINION_CALL(*target_, pinionProgramIsCurrent, handle(), device_, &answer);
    return answer && std::ranges::all_of(objects_, &Program::is_current);
}

std::shared_ptr<SharedKernel> Program::kernel(const std::string &name, bool may_follow_pointers) {
    return kernels_.get(name, [&] {
        const Target &pi = *target_;
        pi_kernel handle = nullptr;
        PINION_CALL(pi, piKernelCreate, handle_.get(), name.c_str(), &handle);
        Held<pi_kernel> held(handle, pi.piKernelRelease);
        // A plugin with no USM may refuse this, and then has no need of it.
        if (const pi_bool yes = PI_TRUE; may_follow_pointers)
            pi.piKernelSetExecInfo(handle, PI_USM_INDIRECT_ACCESS, sizeof yes, &yes);
        return std::make_shared<SharedKernel>(
            std::move(held),
            pi.value<pi_uint32>(pi.piKernelGetInfo, handle, PI_KERNEL_INFO_NUM_ARGS));
    });
}

} // namespace pinion::runtime
