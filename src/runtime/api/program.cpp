// The C interface for building and running on a managed device.
#include "formats/parameter_type.h"
#include "runtime/api/handles.h"
#include "support/arithmetic.h"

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

// A GPU faults on an access that is not aligned to its type, so every device refuses such a view.
void check_alignment(const Memory &view, const Kernel &kernel, const char *name, size_t index) {
    const BackendView &device = view.session().view();
    const auto require = [&](size_t alignment, const std::string &who) {
        if (alignment != 0 && view.origin() % alignment != 0)
            fail(PI_ERROR_MISALIGNED_SUB_BUFFER_OFFSET,
                 "argument {} of kernel '{}' starts {} bytes into its buffer, but {} demands an "
                 "alignment of {} bytes",
                 index, name, view.origin(), who, alignment);
    };
    require(device.info.view_alignment, device.id);
    if (view.origin() % PINION_KERNEL_ALIGNMENT != 0) {
        const std::string type = kernel.type_of(index);
        require(size_of_type(element_of(type)), type);
    }
}

const Memory::Ptr &memory_in(const pinion_launch_argument &argument) {
    return required(static_cast<const pinion_memory *>(argument.value),
                    "memory among the arguments")
        .memory;
}

// A launch that an application describes, with its memory and rings turned into PI's handles.
class ManagedLaunch {
public:
    ManagedLaunch(pinion_program *program, const char *name, const pinion_grid *given, size_t count,
                  const pinion_launch_argument *arguments)
        : kernel(required(program, "program").kernel(name)), session(*program->session),
          name_(name), given_(arguments) {
        const pinion_grid grid = options_from(&required(given, "grid"));
        tag = grid.tag ? grid.tag : name;
        launch = launch_over(grid, session.settings());
        if (count > std::size(few_))
            many_.resize(count);
        pinion_launch_argument *plain = many_.empty() ? few_ : many_.data();
        for (size_t i = 0; i < count; ++i)
            resolve(plain[i] = (&required(arguments, "arguments"))[i], i);
        launch.argument_count = count;
        launch.arguments = plain;
    }
    ManagedLaunch(const ManagedLaunch &) = delete;

    Graph::Uses memory_to_record() const {
        Graph::Uses uses = views_;
        for (size_t i = 0; i < launch.argument_count; ++i) {
            if (given_[i].kind == PINION_ARGUMENT_RING)
                fail(PI_ERROR_INVALID_OPERATION,
                     "argument {} is a ring, which moves as it rotates and so cannot be recorded",
                     i);
            if (given_[i].kind == PINION_ARGUMENT_MEMORY && given_[i].value)
                uses.push_back(memory_in(given_[i]));
        }
        return uses;
    }

    void enqueue_or_record(const Order &order) {
        if (const Graph::Ptr graph = Graph::recording_on(session, order)) [[unlikely]]
            return graph->add_launch(kernel, launch, memory_to_record());
        session.pause_before_launch();
        session.submit(
            tag, order,
            [&](pi_queue queue, pi_uint32 wait_count, const pi_event *wait_list, pi_event *event) {
                launch.wait_count = wait_count;
                launch.wait_list = wait_list;
                launch.event = event;
                kernel.launch(queue, launch);
            });
    }

    const Kernel &kernel;
    Session &session;
    const char *tag;
    pinion_launch launch;

private:
    void resolve(pinion_launch_argument &argument, size_t index) {
        if (argument.kind == PINION_ARGUMENT_RING) {
            Ring &ring =
                required(static_cast<pinion_ring *>(const_cast<void *>(argument.value)), "a ring")
                    .ring;
            session.require_same(ring.session(), "a ring among the arguments");
            argument = ring.argument();
        } else if (argument.kind == PINION_ARGUMENT_MEMORY_AT) {
            const Memory::Ptr &whole = memory_in(argument);
            whole->require_buffer("memory with an offset");
            const size_t rest =
                whole->shape().size() - std::min(whole->shape().size(), argument.size);
            give_handle(argument,
                        *views_.emplace_back(std::make_shared<Memory>(whole, argument.size, rest)),
                        index);
        } else if (argument.kind == PINION_ARGUMENT_MEMORY) {
            argument.kind = PINION_ARGUMENT_BUFFER;
            if (argument.value)
                give_handle(argument, *memory_in(argument), index);
        }
    }

    void give_handle(pinion_launch_argument &argument, const Memory &memory, size_t index) const {
        session.require_same(memory.session(), "memory among the arguments");
        if (memory.origin() != 0)
            check_alignment(memory, kernel, name_, index);
        argument.kind = memory.shape().is_image() ? PINION_ARGUMENT_IMAGE : PINION_ARGUMENT_BUFFER;
        argument.value = memory.handle();
    }

    const char *name_;
    const pinion_launch_argument *given_;
    pinion_launch_argument few_[32]; // so that most launches allocate nothing
    std::vector<pinion_launch_argument> many_;
    Graph::Uses views_; // made for the arguments that have an offset
};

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
    return guarded(__func__, [&] {
        ManagedLaunch(program, name, grid, argument_count, arguments).enqueue_or_record({});
    });
}

pi_result pinion_run_packed(const pinion_packed_launch *launch) {
    return guarded(__func__, [&] {
        const auto &[program, name, grid, count, limit] = required(launch, "launch");
        if (limit != 0 && required(program, "program").session->events().pending() >= limit)
            fail(PINION_TIMED_OUT, "{} commands are pending", limit);
        ManagedLaunch(program, name, grid, count,
                      reinterpret_cast<const pinion_launch_argument *>(launch + 1))
            .enqueue_or_record({});
    });
}

pi_result pinion_enqueue_launch(const pinion_order *order, pinion_program *program,
                                const char *name, const pinion_grid *grid, size_t argument_count,
                                const pinion_launch_argument *arguments) {
    return guarded(__func__, [&] {
        ManagedLaunch launch(program, name, grid, argument_count, arguments);
        with_order(order, launch.session,
                   [&](const Order &checked) { launch.enqueue_or_record(checked); });
    });
}

pi_result pinion_graph_update(pinion_graph *graph, size_t index, pinion_program *program,
                              const char *name, const pinion_grid *grid, size_t argument_count,
                              const pinion_launch_argument *arguments) {
    return guarded(__func__, [&] {
        const ManagedLaunch other(program, name, grid, argument_count, arguments);
        Graph &recorded = *required(graph, "graph").graph;
        recorded.session().require_same(other.session, "program");
        recorded.update(index, other.kernel, other.launch, other.memory_to_record());
    });
}
