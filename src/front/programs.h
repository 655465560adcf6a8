// Making programs of binaries, asking about programs and reaching their variables, which is the
// same in every front.
#pragma once

#include "core/checks/program.h"
#include "core/checks/transfer.h"
#include "front/binding.h"

#include <algorithm>

namespace pinion::front {

inline std::string_view bytes_at(const void *start, size_t size) {
    return {static_cast<const char *>(start), size};
}

/// Checks every binary, and gives each one's outcome in `statuses` unless that is null.
inline Ref<Program> program_of_binaries(Context &context, const Devices &devices,
                                        const size_t *sizes, const unsigned char **binaries,
                                        const Metadata &metadata, pi_int32 *statuses) {
    if (devices.empty())
        fail(PI_ERROR_INVALID_VALUE, "device_count is 0");
    for (Device *device : devices) {
        context.require_device(*device);
        if (std::ranges::count(devices, device) > 1)
            fail(PI_ERROR_INVALID_DEVICE, "device '{}' is listed twice", device->properties().name);
    }
    std::vector<Program::Build> builds(devices.size());
    std::exception_ptr first_failure;
    for (size_t i = 0; i < devices.size(); ++i) {
        pi_result status = PI_SUCCESS;
        try {
            if (!binaries[i] || sizes[i] == 0)
                fail(PI_ERROR_INVALID_VALUE, "binaries[{}] is null or empty", i);
            Code code = checked_binary(*devices[i], bytes_at(binaries[i], sizes[i]));
            code.metadata = metadata;
            builds[i].device = devices[i];
            builds[i].code = std::make_shared<Code>(std::move(code));
        } catch (const Error &error) {
            status = error.code();
            first_failure = first_failure ? first_failure : std::current_exception();
        }
        if (statuses)
            statuses[i] = status;
    }
    if (first_failure)
        std::rethrow_exception(first_failure);
    return make<Program>(context, std::move(builds));
}

inline std::string binary_of(const Program::Build &build) {
    if (build.code->form == Code::Form::binary)
        return build.code->bytes;
    return build.module ? build.module->binary() : std::string(build.object());
}

/// The client supplies a place for each device's binary, or null to skip it.
inline void reply_binaries(const std::vector<Program::Build> &builds, const Reply &reply) {
    auto *places = static_cast<char **>(reply.claim(builds.size() * sizeof(char *)));
    for (size_t i = 0; places && i < builds.size(); ++i)
        if (places[i])
            std::ranges::copy(binary_of(builds[i]), places[i]);
}

template <class Api>
void describe_program(Program &program, pi_uint32 query, Reply reply) {
    const std::vector<Program::Build> builds = program.builds();
    const auto for_each_build = [&](auto answer) {
        std::vector<decltype(answer(builds.front()))> answers(builds.size());
        std::ranges::transform(builds, answers.begin(), answer);
        reply.set_array(answers);
    };
    const auto kernel_names = [&] { return program.executables().front().module->kernel_names(); };
    const Code &code = *builds.front().code;
    switch (query) {
    case PI_PROGRAM_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(program.reference_count());
    case PI_PROGRAM_INFO_CONTEXT:
        return reply.set<Handle<Api, Context>>(to_handle<Api>(program.context()));
    case PI_PROGRAM_INFO_NUM_DEVICES:
        return reply.set<pi_uint32>(static_cast<pi_uint32>(builds.size()));
    case PI_PROGRAM_INFO_DEVICES:
        return for_each_build(
            [](const Program::Build &build) { return to_handle<Api>(*build.device); });
    case PI_PROGRAM_INFO_SOURCE:
        return reply.set_text(code.form == Code::Form::source ? code.bytes : "");
    case PI_PROGRAM_INFO_BINARY_SIZES:
        return for_each_build([](const Program::Build &build) { return binary_of(build).size(); });
    case PI_PROGRAM_INFO_BINARIES: return reply_binaries(builds, reply);
    case PI_PROGRAM_INFO_NUM_KERNELS: return reply.set<size_t>(kernel_names().size());
    case PI_PROGRAM_INFO_KERNEL_NAMES: return reply.set_text(join(kernel_names(), ";"));
    default: unknown_query(query);
    }
}

template <class Api, pi_command_type type>
void transfer_variable(Queue &queue, Program &program, NotNull<const char *> name, pi_bool blocking,
                       size_t size, size_t offset,
                       HostPointer<type == PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_READ> host,
                       Ordering<Api> ordering) {
    constexpr bool writes = type == PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_WRITE;
    program.require_context(queue.context(), "program");
    const std::shared_ptr<Module> module = program.module_for(queue.device());
    const std::shared_ptr<const Code> code = program.build_for(queue.device()).code;
    const auto mapped = code->metadata.find(
        format("{}" __SYCL_PI_PROGRAM_METADATA_GLOBAL_ID_MAPPING, name.pointer));
    const std::string symbol = mapped == code->metadata.end() ? name.pointer : mapped->second;
    const Size3 extent{size, 1, 1};
    Copy copy{place_in_variable(module, symbol, offset, size,
                                writes ? PINION_ACCESS_READ_WRITE : PINION_ACCESS_READ),
              place_at(host, "host", queue.context(), {}, extent), extent};
    if (writes)
        std::swap(copy.source, copy.target);
    ordering.enqueue(queue, type, checked_copy(std::move(copy)), blocking);
}

} // namespace pinion::front
