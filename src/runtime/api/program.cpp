// The C interface for building and running on a managed device.
#include "runtime/api/handles.h"
#include "support/arithmetic.h"

#include <memory_resource>

using namespace pinion;
using namespace pinion::runtime;

struct pinion_program {
    Session::Ptr session;
    std::shared_ptr<BuiltProgram> built;

    const Kernel &kernel(const char *name) const {
        return *session->with_health_check(
            [&] { return &built->kernel(&required(name, "the kernel's name")); });
    }
};

namespace {

pinion_program build(const pinion_device *device, const Code &code) {
    return {session_of(device), session_of(device)->build(code)};
}

pinion_launch launch_over(const pinion_grid &grid, const pinion_device_settings &settings) {
    const size_t dimensions = grid.dimensions != 0  ? grid.dimensions
                              : grid.global[2] != 0 ? 3
                              : grid.global[1] != 0 ? 2
                                                    : 1;
    if (dimensions > 3)
        fail(PI_ERROR_INVALID_WORK_DIMENSION, "dimensions is {}, but must be from 0 to 3",
             dimensions);
    const size_t round[] = {settings.round_up_width, settings.round_up_height, 1};
    const bool has_local = (grid.local[0] | grid.local[1] | grid.local[2]) != 0;
    pinion_launch launch{};
    for (size_t d = 0; d < dimensions; ++d) {
        if (grid.global[d] == 0)
            return {};
        launch.offset[d] = grid.offset[d];
        launch.local_size[d] = has_local ? std::max<size_t>(grid.local[d], 1) : 0;
        launch.global_size[d] =
            !grid.may_round_up
                ? grid.global[d]
                : round_up(grid.global[d], has_local ? launch.local_size[d] : round[d]);
    }
    return launch;
}

// Turns a pinion_memory or a pinion_ring among the arguments into its PI handle or pointer.
pinion_launch_argument resolved(const Session &session, const pinion_launch_argument &argument) {
    if (argument.kind == PINION_ARGUMENT_RING) {
        Ring &ring =
            required(static_cast<pinion_ring *>(const_cast<void *>(argument.value)), "a ring").ring;
        session.require_same(ring.session(), "a ring among the arguments");
        return ring.argument();
    }
    if (argument.kind != PINION_ARGUMENT_MEMORY)
        return argument;
    if (!argument.value)
        return {PINION_ARGUMENT_BUFFER};
    const Memory &memory = *static_cast<const pinion_memory *>(argument.value)->memory;
    session.require_same(memory.session(), "memory among the arguments");
    return {memory.shape().is_image() ? PINION_ARGUMENT_IMAGE : PINION_ARGUMENT_BUFFER,
            memory.handle()};
}

// Gives `act` the kernel, the launch that the other arguments describe, and its tag.
template <class Act>
void with_launch(pinion_program *program, const char *name, const pinion_grid *given,
                 size_t argument_count, const pinion_launch_argument *arguments, Act act) {
    const Kernel &kernel = required(program, "program").kernel(name);
    const Session &session = *program->session;
    const pinion_grid grid = options_from(&required(given, "grid"));
    pinion_launch launch = launch_over(grid, session.settings());

    std::byte room[32 * sizeof *arguments]; // so that most launches allocate nothing
    std::pmr::monotonic_buffer_resource on_stack(room, sizeof room);
    std::pmr::vector<pinion_launch_argument> plain(argument_count, &on_stack);
    for (size_t i = 0; i < argument_count; ++i)
        plain[i] = resolved(session, (&required(arguments, "arguments"))[i]);
    launch.argument_count = argument_count;
    launch.arguments = plain.data();
    act(kernel, launch, grid.tag ? grid.tag : name);
}

Graph::Uses memory_to_record(size_t count, const pinion_launch_argument *arguments) {
    Graph::Uses uses;
    for (size_t i = 0; i < count; ++i) {
        if (arguments[i].kind == PINION_ARGUMENT_RING)
            fail(PI_ERROR_INVALID_OPERATION,
                 "argument {} is a ring, which moves as it rotates and so cannot be recorded", i);
        if (arguments[i].kind == PINION_ARGUMENT_MEMORY && arguments[i].value)
            uses.push_back(static_cast<const pinion_memory *>(arguments[i].value)->memory);
    }
    return uses;
}

} // namespace

pi_result pinion_build(pinion_device *device, const char *source, const char *options,
                       pinion_program **program) {
    return create(__func__, program, [&] {
        return build(device, Code({.source = &required(source, "source"), .options = options}));
    });
}

pi_result pinion_build_code(pinion_device *device, const pinion_code *code,
                            pinion_program **program) {
    return create(__func__, program,
                  [&] { return build(device, Code(options_from(&required(code, "code")))); });
}

pi_result pinion_device_get_program(pinion_device *device, const char *name,
                                    pinion_program **program) {
    return create(__func__, program, [&] {
        return build(device,
                     *required(device, "device").lease.manager->program(&required(name, "name")));
    });
}

void pinion_program_release(pinion_program *program) {
    discard(program);
}

pi_program pinion_program_get_handle(const pinion_program *program) {
    return program ? program->built->handle() : nullptr;
}

pi_result pinion_program_get_kernel(pinion_program *program, const char *name, pi_kernel *kernel) {
    return guarded(__func__, [&] {
        required(kernel, "kernel") = required(program, "program").kernel(name).handle();
    });
}

pi_result pinion_run(pinion_program *program, const char *name, const pinion_grid *grid,
                     size_t argument_count, const pinion_launch_argument *arguments) {
    const auto run = [&](const Kernel &kernel, pinion_launch &launch, const char *tag) {
        Session &session = *program->session;
        if (const Graph::Ptr graph = Graph::recording_on(session)) [[unlikely]]
            return graph->add_launch(kernel, launch, memory_to_record(argument_count, arguments));
        session.pause_before_launch();
        session.submit(tag, [&](pi_event *event) {
            launch.event = event;
            kernel.launch(session.queue(), launch);
        });
    };
    return guarded(__func__,
                   [&] { with_launch(program, name, grid, argument_count, arguments, run); });
}

pi_result pinion_graph_update(pinion_graph *graph, size_t index, pinion_program *program,
                              const char *name, const pinion_grid *grid, size_t argument_count,
                              const pinion_launch_argument *arguments) {
    const auto update = [&](const Kernel &kernel, pinion_launch &launch, const char * /*tag*/) {
        Graph &recorded = *required(graph, "graph").graph;
        recorded.session().require_same(*program->session, "program");
        recorded.update(index, kernel, launch, memory_to_record(argument_count, arguments));
    };
    return guarded(__func__,
                   [&] { with_launch(program, name, grid, argument_count, arguments, update); });
}
