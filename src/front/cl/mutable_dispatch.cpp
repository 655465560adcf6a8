// Recording launches, and cl_khr_command_buffer_mutable_dispatch, which updates them.
#include "core/checks/launch.h"
#include "front/cl/command_buffer.h"
#include "front/cl/kernel.h"
#include "front/cl/properties.h"
#include "front/cl/svm.h"

#include <algorithm>

namespace pinion::front::cl {
namespace {

using DispatchConfig = pinion_cl_mutable_dispatch_config_khr;

bool is_complete(const Arguments &arguments) {
    for (size_t i = 0; i < arguments.size(); ++i)
        if (arguments[i].kind == ArgumentKind::unset)
            return false;
    return true;
}

// The range is checked either way, but a launch that lacks an argument comes back empty.
LaunchRequest checked_or_postponed(const Graph &graph, Kernel &kernel, const NdRange &range) {
    if (is_complete(kernel.arguments()))
        return checked_launch(graph.context(), graph.device(), kernel, range);
    LaunchRequest launch =
        checked_launch<UnsetArguments::allowed>(graph.context(), graph.device(), kernel, range);
    launch.grid.global[0] = 0;
    return launch;
}

// Copies whichever of the sizes are given. `range` has the grid's dimensions, from 1 to 3.
void assign_sizes(Grid &grid, const NdRange &range) {
    for (size_t d = 0; d < range.dimensions; ++d) {
        grid.offset[d] = range.offset ? range.offset[d] : grid.offset[d];
        grid.global[d] = range.global_size ? range.global_size[d] : grid.global[d];
        grid.local[d] = range.local_size ? range.local_size[d] : grid.local[d];
    }
}

/// What a launch's properties say.
struct LaunchOptions {
    PropertyList list;
    std::optional<cl_bitfield> updatable_fields;
    bool asserts_no_more_groups = false;
};

LaunchOptions read_launch_options(const cl_ulong *properties) {
    LaunchOptions options;
    options.list =
        read_properties(properties, PI_ERROR_INVALID_VALUE, [&](uint64_t key, uint64_t value) {
            if (key == PINION_CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR) {
                options.updatable_fields = value;
                require_known_bits(key, value, all_updatable_fields);
            } else if (key == PINION_CL_MUTABLE_DISPATCH_ASSERTS_KHR) {
                options.asserts_no_more_groups = value != 0;
                require_known_bits(key, value, all_assertions);
            } else {
                return false;
            }
            return true;
        });
    return options;
}

void clCommandNDRangeKernelKHR(CommandBuffer &buffer, const void *queue, const cl_ulong *properties,
                               Kernel &kernel, cl_uint dimensions, const size_t *offset,
                               const size_t *global_size, const size_t *local_size, SyncPoints sync,
                               pinion_cl_mutable_command_khr *handle) {
    require_no_queue(queue);
    LaunchOptions options = read_launch_options(properties);
    if (!local_size && (options.asserts_no_more_groups || buffer.asserts_no_more_groups))
        fail(PI_ERROR_INVALID_VALUE,
             "local_work_size is null, but there is an assertion about the number of work-groups");
    Graph &graph = *buffer.graph;
    const NdRange range = range_of(dimensions, offset, global_size, local_size);
    const bool is_postponed =
        handle && buffer.is_mutable && !is_complete(kernel.arguments()) &&
        options.updatable_fields.value_or(0) & PINION_CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
    // A clone has only those of the borrowed arguments that still exist.
    const Ref<Kernel> source = is_postponed ? kernel.clone() : kernel;
    const LaunchRequest launch =
        is_postponed ? checked_or_postponed(graph, *source, range)
                     : checked_launch(graph.context(), graph.device(), kernel, range);
    if (!handle) {
        sync.record(graph, launch);
        return;
    }

    const Ref<MutableCommand> command = make<MutableCommand>(buffer, kernel);
    command->creation_properties = std::move(options.list);
    command->updatable_fields = options.updatable_fields.value_or(all_updatable_fields);
    command->state = {source->arguments(), {.dimensions = dimensions}};
    assign_sizes(command->state.grid, range);

    const std::lock_guard lock(buffer.mutex);
    buffer.commands.push_back(command);
    buffer.incomplete_count += is_postponed;
    try {
        command->node = sync.record(graph, launch);
    } catch (...) {
        buffer.incomplete_count -= is_postponed;
        buffer.commands.pop_back();
        throw;
    }
    *handle = handle_of(*command);
}

template <class Item>
std::span<const Item> checked_list(const char *name, const Item *items, cl_uint count) {
    if ((count == 0) != (items == nullptr))
        fail(PI_ERROR_INVALID_VALUE, "{} is {}, but its count is {}", name,
             items ? "not null" : "null", count);
    return {items, count};
}

MutableCommand &checked_command(const CommandBuffer &buffer, const DispatchConfig &config) {
    auto *command = from_handle<Api, MutableCommand>(config.command);
    if (!command || &command->owner != &buffer)
        fail(MutableCommand::kind.invalid, "{} is no mutable command of this command buffer",
             static_cast<const void *>(config.command));
    if (const cl_uint dimensions = command->state.grid.dimensions;
        config.work_dim != 0 && config.work_dim != dimensions)
        fail(PI_ERROR_INVALID_OPERATION, "work_dim is {}, but the launch was recorded with {}",
             config.work_dim, dimensions);

    const auto require_updatable = [&](bool is_given, cl_bitfield field, const char *name) {
        if (is_given && !(command->updatable_fields & field))
            fail(PI_ERROR_INVALID_OPERATION, "the launch was not recorded with updatable {}", name);
    };
    require_updatable(config.global_work_offset, PINION_CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR,
                      "offsets");
    require_updatable(config.global_work_size, PINION_CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR,
                      "global sizes");
    require_updatable(config.local_work_size, PINION_CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR,
                      "local sizes");
    require_updatable(config.num_args != 0 || config.num_svm_args != 0,
                      PINION_CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, "arguments");
    require_updatable(config.num_exec_infos != 0, PINION_CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
                      "execution information");
    return *command;
}

void load_arguments(Kernel &kernel, const Arguments &arguments) {
    kernel.clear_arguments();
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        const ArgumentView argument = arguments[i];
        if (argument.object)
            kernel.set_object(i, *argument.object, Retention::borrowed);
        else if (argument.kind == ArgumentKind::local)
            kernel.set_local(i, argument.size);
        else if (argument.kind == ArgumentKind::pointer)
            kernel.set_pointer(i, argument.pointer());
        else if (argument.kind == ArgumentKind::value)
            kernel.set_value(i, argument.size, argument.bytes);
    }
}

// Changes `state` as the configuration says, and returns the launch that it then describes.
Operation apply_config(const DispatchConfig &config, MutableCommand &command, LaunchState &state) {
    if (!command.own_kernel)
        command.own_kernel = make<Kernel>(command.kernel->program(), command.kernel->name());
    Kernel &kernel = *command.own_kernel;
    load_arguments(kernel, state.arguments);
    for (const auto &[index, size, value] :
         checked_list("arg_list", config.arg_list, config.num_args))
        clSetKernelArg(kernel, index, size, value);
    for (const auto &argument :
         checked_list("arg_svm_list", config.arg_svm_list, config.num_svm_args))
        set_pointer_argument(kernel, argument.arg_index, argument.arg_value);
    for (const auto &[hint, size, value] :
         checked_list("exec_info_list", config.exec_info_list, config.num_exec_infos))
        clSetKernelExecInfo(kernel, hint, size, value);

    Grid &grid = state.grid;
    assign_sizes(grid, {grid.dimensions, config.global_work_offset, config.global_work_size,
                        config.local_work_size});
    const bool has_local_size = config.local_work_size || grid.has_local_size();
    const NdRange range{grid.dimensions, grid.offset.data(), grid.global.data(),
                        has_local_size ? grid.local.data() : nullptr};
    Operation launch = checked_or_postponed(*command.owner.graph, kernel, range).capture();
    state.arguments = Arguments(kernel.arguments());
    return launch;
}

void clUpdateMutableCommandsKHR(CommandBuffer &buffer, cl_uint count, const cl_uint *types,
                                const void **configs) {
    if (!buffer.is_mutable)
        fail(PI_ERROR_INVALID_OPERATION,
             "the command buffer was created without CL_COMMAND_BUFFER_MUTABLE_KHR");
    checked_list("config_types", types, count);
    checked_list("configs", configs, count);

    // These end up with the old objects, whose destructors may call the client, so they outlast
    // the lock.
    std::map<MutableCommand *, LaunchState> states;
    std::vector<Graph::Update> updates;
    const std::lock_guard lock(buffer.mutex);
    for (cl_uint i = 0; i < count; ++i) {
        if (types[i] != PINION_CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR)
            fail(PI_ERROR_INVALID_VALUE, "config_types[{}] is {}, which is no type of update", i,
                 types[i]);
        if (!configs[i])
            fail(PI_ERROR_INVALID_VALUE, "configs[{}] is null", i);
        const auto &config = *static_cast<const DispatchConfig *>(configs[i]);
        MutableCommand &command = checked_command(buffer, config);
        LaunchState &state = states.try_emplace(&command, command.state).first->second;
        updates.push_back({command.node, apply_config(config, command, state)});
    }
    buffer.graph->update(updates);
    for (auto &[command, state] : states) {
        buffer.incomplete_count -=
            !is_complete(command->state.arguments) && is_complete(state.arguments);
        std::swap(command->state, state);
    }
}

void clGetMutableCommandInfoKHR(MutableCommand &command, cl_uint query, Reply reply) {
    const Grid grid = [&] {
        const std::lock_guard lock(command.owner.mutex);
        return command.state.grid;
    }();
    const auto give = [&](const Size3 &sizes) {
        reply.set_bytes(sizes.data(), grid.dimensions * sizeof(size_t));
    };
    switch (query) {
    case PINION_CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
        return reply.set<cl_command_queue>(handle_of(*command.owner.queue));
    case PINION_CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
        return reply.set<pinion_cl_command_buffer_khr>(handle_of(command.owner));
    case PINION_CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
        return reply.set<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case PINION_CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
        return reply.set_array(command.creation_properties);
    case PINION_CL_MUTABLE_DISPATCH_KERNEL_KHR:
        return reply.set<cl_kernel>(handle_of(*command.kernel));
    case PINION_CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return reply.set<cl_uint>(grid.dimensions);
    case PINION_CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return give(grid.offset);
    case PINION_CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return give(grid.global);
    case PINION_CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return give(grid.local);
    default: unknown_query(query);
    }
}

} // namespace

void bind_mutable_dispatch(Table &table) {
    PINION_CL_RECORD(clCommandNDRangeKernelKHR, kernel, work_dim, global_work_offset,
                     global_work_size, local_work_size);
    PINION_CL_EXTEND_PROVISIONAL(clUpdateMutableCommandsKHR, command_buffer, num_configs,
                                 config_types, configs);
    PINION_CL_EXTEND_PROVISIONAL(clGetMutableCommandInfoKHR, command, PINION_CL_QUERY);
}

} // namespace pinion::front::cl
