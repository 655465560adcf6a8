// Building, compiling and linking programs, which is the same in every front.
#pragma once

#include "core/checks/program.h"
#include "core/programs/cached_build.h"
#include "formats/object_code.h"
#include "front/binding.h"

namespace pinion::front {

template <class Api>
using BuildNotify = void (*)(Handle<Api, Program> program, void *user_data);

/// Runs a build step and then calls the client's callback. A step that was refused for its
/// arguments never began, and so gets no callback.
template <class Api, class Step>
void run_and_notify(Program &program, BuildNotify<Api> notify, void *user_data, Step step) {
    check_user_data(notify, user_data);
    const auto tell_client = [&] {
        if (notify)
            notify(to_handle<Api>(program), user_data);
    };
    try {
        step();
    } catch (const Error &error) {
        if (is_fault_of_code(error.code()))
            tell_client();
        throw;
    }
    tell_client();
}

// NOLINTBEGIN(performance-unnecessary-value-param): the binding moves its lists in
template <class Api>
void build_program(Program &program, Devices devices, const char *options, BuildNotify<Api> notify,
                   void *user_data) {
    run_and_notify<Api>(program, notify, user_data, [&] {
        program.run(Program::Step::build, devices, options ? options : "");
    });
}

template <class Api>
void compile_program(Program &program, Devices devices, const char *options,
                     std::vector<Program *> headers, const char **names, BuildNotify<Api> notify,
                     void *user_data) {
    const Headers texts = checked_headers(program, headers, names);
    run_and_notify<Api>(program, notify, user_data, [&] {
        program.run(Program::Step::compile, devices, options ? options : "", texts);
    });
}

template <class Api>
void link_program(Context &context, Devices devices, const char *options,
                  std::vector<Program *> inputs, BuildNotify<Api> notify, void *user_data,
                  Out<Api, Program> result) {
    // NOLINTEND(performance-unnecessary-value-param)
    const std::string text = options ? options : "";
    const bool is_library = creates_library(text);
    const Ref<Program> program = gather_for_link(context, devices, inputs, is_library);
    run_and_notify<Api>(*program, notify, user_data, [&] {
        try {
            program->run(is_library ? Program::Step::archive : Program::Step::link, {}, text);
        } catch (const Error &error) {
            if (is_fault_of_code(error.code()))
                result.give(program); // so that the client can read the log
            throw;
        }
        result.give(program);
    });
}

inline void describe_build(Program &program, Device &device, pi_uint32 query, Reply reply) {
    const Program::Build build = program.build_for(device);
    switch (query) {
    case PI_PROGRAM_BUILD_INFO_STATUS: return reply.set<pi_program_build_status>(build.status);
    case PI_PROGRAM_BUILD_INFO_OPTIONS: return reply.set_text(build.options);
    case PI_PROGRAM_BUILD_INFO_LOG: return reply.set_text(build.log);
    case PI_PROGRAM_BUILD_INFO_BINARY_TYPE:
        return reply.set<pi_program_binary_type>(
            build.module || build.code->form == Code::Form::binary
                ? PI_PROGRAM_BINARY_TYPE_EXECUTABLE
            : is_library(build.object()) ? PI_PROGRAM_BINARY_TYPE_LIBRARY
            : build.object().empty()     ? PI_PROGRAM_BINARY_TYPE_NONE
                                         : PI_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    default: unknown_query(query);
    }
}

inline void set_constant(Program &program, pi_uint32 id, size_t size, NotNull<const void *> value) {
    if (size == 0 || size > sizeof(uint64_t))
        fail(PI_ERROR_INVALID_VALUE, "size is {}, but a constant has 1 to 8 bytes", size);
    program.set_constant(id, {static_cast<const char *>(value.pointer), size});
}

} // namespace pinion::front
