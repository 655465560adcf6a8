#include "emulator/module.h"

#include "emulator/host.h"
#include "formats/checksum.h"
#include "formats/elf_file.h"
#include "support/settings.h"

#include <algorithm>

namespace pinion::emulator {
namespace {

// The most private memory of one work-group, which is also what one thread must allocate.
constexpr size_t max_private_memory = 256 << 20;

SharedLibrary load(std::string_view binary) {
    check_program(binary);
    try {
        return SharedLibrary::private_copy(binary, setting("PINION_EMULATOR_KEEP").value_or(""));
    } catch (const Error &error) {
        fail(error.code(), "the program cannot be loaded: {}", error.what());
    }
}

void check_descriptor(const pinion_kernel_descriptor &kernel) {
    if (!kernel.name || !kernel.run || (!kernel.parameters && kernel.parameter_count != 0))
        fail(PI_ERROR_INVALID_BINARY,
             "a kernel's descriptor lacks its name, function or parameters");
    for (const pinion_parameter &parameter : std::span(kernel.parameters, kernel.parameter_count))
        if (parameter.kind > PINION_PARAMETER_SAMPLER ||
            (parameter.kind == PINION_PARAMETER_VALUE && parameter.size == 0))
            fail(PI_ERROR_INVALID_BINARY, "kernel '{}' has a parameter of kind {} and size {}",
                 kernel.name, parameter.kind, parameter.size);
}

core::FunctionProperties properties_of(const pinion_kernel_descriptor &kernel) {
    if (kernel.private_memory_size > max_private_memory)
        fail(PI_ERROR_OUT_OF_RESOURCES,
             "kernel '{}' needs {} bytes of private memory, over the limit of {}", kernel.name,
             kernel.private_memory_size, max_private_memory);
    core::FunctionProperties properties{
        .parameters = {},
        .max_group_size = std::min(
            max_group_size, max_private_memory / std::max<size_t>(kernel.private_memory_size, 1)),
        .preferred_multiple = vector_bytes() / sizeof(float),
        .required_local_size = std::to_array(kernel.required_local_size),
        .local_memory_size = kernel.local_memory_size,
        .private_memory_size = kernel.private_memory_size,
        .sub_group_size = sub_group_size_of(kernel),
        .requires_sub_group_size = (kernel.flags & PINION_KERNEL_REQUIRES_SUB_GROUP_SIZE) != 0,
    };
    for (const pinion_parameter &parameter : std::span(kernel.parameters, kernel.parameter_count))
        properties.parameters.push_back(
            {parameter.name ? parameter.name : "", parameter.type_name ? parameter.type_name : "",
             static_cast<pinion_parameter_kind>(parameter.kind), parameter.size});
    return properties;
}

} // namespace

unsigned check_program(std::string_view binary) {
    const ElfFile file(verify_checksum(binary).value_or(binary));
    if (file.header().e_machine != EM_X86_64 || file.header().e_type != ET_DYN)
        fail(PI_ERROR_INVALID_BINARY, "the binary is not an x86-64 shared object");
    const std::string_view section = file.section(PINION_TARGET_SECTION).value_or("");
    pinion_program_target target{};
    if (section.size() < sizeof target.abi_version)
        fail(PI_ERROR_INVALID_BINARY, "the shared object is no program: it lacks PINION_PROGRAM");
    std::memcpy(&target, section.data(), std::min(section.size(), sizeof target - 1));
    if (target.abi_version !=
        (file.section(CheckPlan::section) ? CheckPlan::program_version : PINION_KERNEL_ABI_VERSION))
        fail(PI_ERROR_INVALID_BINARY,
             "the program has format version {}, but this emulator reads {}, and {} with checks",
             target.abi_version, PINION_KERNEL_ABI_VERSION, CheckPlan::program_version);

    const std::vector<std::string_view> features = split(target.features, ' ');
    for (const std::string_view feature : features)
        if (!has_feature(feature))
            fail(PI_ERROR_INVALID_BINARY, "the program needs {}, which this processor lacks",
                 feature);
    return static_cast<unsigned>(features.size());
}

Module::Module(std::string binary)
    : binary_(std::move(binary)), library_(load(binary_)),
      declarations_(
          Declarations::read(ElfFile(binary_).section(Declarations::section).value_or(""))) {
    const auto *program = library_.find<const pinion_program_descriptor>(PINION_PROGRAM_SYMBOL);
    if (!program)
        fail(PI_ERROR_INVALID_BINARY, "the shared object does not export " PINION_PROGRAM_SYMBOL);
    kernels_ = {program->kernels, program->kernel_count};
    std::ranges::for_each(kernels_, check_descriptor);
    if (const std::optional<std::string_view> plan = ElfFile(binary_).section(CheckPlan::section))
        plan_ = CheckPlan::read(*plan);
    for (const auto &[name, kernel] : plan_.kernels)
        checked_code_.try_emplace(name, plan_, kernel);
}

std::vector<std::string> Module::kernel_names() {
    std::vector<std::string> names;
    for (const pinion_kernel_descriptor &kernel : kernels_)
        names.emplace_back(kernel.name);
    return names;
}

std::unique_ptr<core::Function> Module::create_function(const std::string &name) {
    const auto kernel = std::ranges::find(kernels_, name, &pinion_kernel_descriptor::name);
    core::FunctionProperties properties = properties_of(*kernel);
    properties.attributes = core::declare(properties.parameters, declarations_,
                                          static_cast<size_t>(kernel - kernels_.begin()));
    const auto checked = checked_code_.find(name);
    return std::make_unique<Function>(*kernel, std::move(properties),
                                      checked != checked_code_.end() ? &checked->second : nullptr);
}

std::optional<core::Variable> Module::find_variable(const std::string &name) {
    const std::optional<ElfFile::Symbol> symbol = ElfFile(binary_).variable(name);
    if (!symbol)
        return std::nullopt;
    return core::Variable{library_.find<std::byte>(name.c_str()), symbol->size,
                          symbol->section == ".data" || symbol->section == ".bss"};
}

} // namespace pinion::emulator
