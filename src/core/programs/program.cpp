#include "core/programs/program.h"

#include "core/programs/cached_build.h"
#include "formats/spirv_check.h"

#include <algorithm>

namespace pinion::core {
namespace {

// Enough of a log to show the first error with its source line.
std::string_view opening_of(std::string_view log) {
    const size_t error = log.find("error");
    const size_t line = error == std::string_view::npos ? error : log.rfind('\n', error);
    const std::string_view opening = log.substr(line + 1, 1000); // npos wraps to the start
    return opening.substr(0, opening.find_last_not_of('\n') + 1);
}

// PI has codes of their own for what goes wrong in a compile or a link.
pi_result code_for(Program::Step step, pi_result code) {
    const bool is_link = step == Program::Step::link || step == Program::Step::archive;
    if (step == Program::Step::build)
        return is_fault_of_code(code) ? PI_ERROR_BUILD_PROGRAM_FAILURE : code;
    if (is_fault_of_code(code))
        return is_link ? PI_ERROR_LINK_PROGRAM_FAILURE : PI_ERROR_COMPILE_PROGRAM_FAILURE;
    if (code == PI_ERROR_INVALID_BUILD_OPTIONS)
        return is_link ? PI_ERROR_INVALID_LINKER_OPTIONS : PI_ERROR_INVALID_COMPILER_OPTIONS;
    return is_link && code == PI_ERROR_COMPILER_NOT_AVAILABLE ? PI_ERROR_LINKER_NOT_AVAILABLE
                                                              : code;
}

// A driver compiles inside this process, and may crash on a malformed module.
void check_spirv(std::string_view bytes) {
    try {
        spirv::check_structure(spirv::Module(bytes));
    } catch (const Error &error) {
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "{}", error.what());
    }
}

} // namespace

Program::Program(Context &context, Code code)
    : ContextObject(kind, context), builds_(context.devices().size()) {
    const auto shared = std::make_shared<const Code>(std::move(code));
    for (size_t i = 0; i < builds_.size(); ++i) {
        builds_[i].device = context.devices()[i];
        builds_[i].code = shared;
    }
}

size_t Program::index_of(const Device &device) const {
    for (size_t i = 0; i < builds_.size(); ++i)
        if (builds_[i].device == &device)
            return i;
    fail(PI_ERROR_INVALID_DEVICE, "device '{}' is not one of the program's",
         device.properties().name);
}

std::vector<Program::Build> Program::builds() const {
    const std::lock_guard lock(mutex_);
    return builds_;
}

Program::Build Program::build_for(const Device &device) const {
    const std::lock_guard lock(mutex_);
    return builds_[index_of(device)];
}

bool Program::is_current(const Device &device) const {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Provenance> provenance = builds_[index_of(device)].provenance;
    lock.unlock();
    return provenance && provenance->is_current(device);
}

std::vector<Program::Build> Program::executables() const {
    std::vector<Build> built = builds();
    std::erase_if(built, [](const Build &build) { return !build.module; });
    if (built.empty())
        fail(PI_ERROR_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
    return built;
}

std::shared_ptr<Module> Program::module_for(const Device &device) const {
    const std::lock_guard lock(mutex_);
    const Build &build = builds_[index_of(device)];
    if (!build.module)
        fail(PI_ERROR_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for device '{}'",
             device.properties().name);
    return build.module;
}

void Program::run(Step step, Devices devices, const std::string &options, const Headers &headers) {
    if (devices.empty())
        for (const Build &build : builds_)
            devices.push_back(build.device);
    std::vector<size_t> chosen;
    for (const Device *device : devices)
        chosen.push_back(index_of(*device));

    const std::lock_guard lock(building_);
    if (const size_t count = kernel_count_; count != 0)
        fail(PI_ERROR_INVALID_OPERATION, "the program cannot be built while it has {} kernels",
             count);
    if (step == Step::link || step == Step::archive)
        is_made_by_link_ = true;
    std::exception_ptr first_failure;
    for (const size_t index : chosen) {
        try {
            run_one(step, builds_[index], options, headers);
        } catch (...) {
            if (!first_failure)
                first_failure = std::current_exception();
        }
    }
    if (first_failure)
        std::rethrow_exception(first_failure);
}

void Program::run_one(Step step, Build &build, const std::string &options, const Headers &headers) {
    std::shared_ptr<Module> module;
    std::shared_ptr<const std::string> compiled;
    std::shared_ptr<const Provenance> provenance;
    std::string log;
    const auto publish = [&](pi_program_build_status status) {
        const std::lock_guard lock(mutex_);
        build.options = options;
        build.log = log;
        build.module = module;
        build.compiled = compiled;
        build.provenance = provenance;
        build.status = status;
    };

    publish(PI_PROGRAM_BUILD_STATUS_IN_PROGRESS);
    try {
        if (build.code->form == Code::Form::spirv)
            check_spirv(build.code->bytes);
        if (step == Step::compile) {
            const Code code{build.code->form, build.code->bytes, {}, headers};
            auto built = cached_compile(context(), *build.device, code, options, log);
            compiled = std::make_shared<std::string>(std::move(built.result));
            provenance = built.provenance;
        } else if (step == Step::archive) {
            check_library_options(context(), *build.device, *build.code, options, log);
            provenance = std::make_shared<Provenance>();
        } else {
            auto built = cached_build(context(), *build.device, *build.code, options, log);
            module = std::move(built.result);
            provenance = built.provenance;
        }
    } catch (...) {
        const Failure failure = failure_of(std::current_exception());
        const std::string details(opening_of(log));
        if (log.empty())
            log = failure.message;
        publish(PI_PROGRAM_BUILD_STATUS_ERROR);
        fail(code_for(step, failure.code), "{}{}{}", failure.message, details.empty() ? "" : ":\n",
             details);
    }
    publish(PI_PROGRAM_BUILD_STATUS_SUCCESS);
}

void Program::set_constant(pi_uint32 id, std::string_view value) {
    const std::scoped_lock lock(building_, mutex_);
    Code code = *builds_.front().code;
    if (code.form != Code::Form::spirv)
        fail(PI_ERROR_INVALID_PROGRAM, "only a program made from SPIR-V has such constants");
    spirv::Module module(code.bytes);
    module.specialize(id, value);
    code.bytes = module.bytes();
    const auto shared = std::make_shared<const Code>(std::move(code));
    for (Build &build : builds_) {
        build.code = shared;
        build.provenance = nullptr;
    }
}

bool Program::has_constant(pi_uint32 id) const {
    const std::shared_ptr<const Code> code = builds().front().code;
    return code->form == Code::Form::spirv &&
           std::ranges::count(spirv::Module(code->bytes).constants(), id, &spirv::Constant::id) !=
               0;
}

pi_native_handle Program::native() {
    const pi_native_handle native = executables().front().module->native();
    return native ? native : Object::native();
}

} // namespace pinion::core
