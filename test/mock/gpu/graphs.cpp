// Graphs. A node is checked, and its arguments are copied, when it is added or updated.
#include "core.h"

#include "support/immortal.h"

#include <mutex>
#include <set>

namespace mock {
namespace {

struct Node : Object {
    Handle graph = nullptr;
    size_t index = 0;
};

struct Step {
    Work work;
    std::set<size_t> dependencies;
};

struct Graph : Object {
    std::vector<Step> steps;
    std::vector<Handle> nodes;
};

struct Executable : Object {
    Handle graph = nullptr;
    std::vector<Step> steps;
    std::function<void()> finish_last_launch;
};

struct InUse {
    std::mutex mutex;
    std::multiset<Handle> handles;
};

// Of the nodes that are ready, the newest goes first, so that a missing dependency shows.
std::vector<size_t> hostile_order(const std::vector<Step> &steps) {
    std::vector<size_t> order;
    std::vector<bool> is_placed(steps.size());
    const auto is_ready = [&](size_t index) {
        return !is_placed[index] && std::ranges::all_of(steps[index].dependencies,
                                                        [&](size_t id) { return is_placed[id]; });
    };
    while (order.size() < steps.size()) {
        size_t index = steps.size() - 1;
        while (!is_ready(index))
            --index;
        is_placed[index] = true;
        order.push_back(index);
    }
    return order;
}

} // namespace

ExclusiveUse::ExclusiveUse(Handle handle) : handle_(handle) {
    auto &in_use = pinion::immortal<InUse>();
    std::unique_lock lock(in_use.mutex);
    const bool is_shared = in_use.handles.contains(handle);
    in_use.handles.insert(handle);
    lock.unlock();
    if (is_shared)
        call(Needs::nothing, false, [] { note_broken_rule("two threads used one graph at once"); });
}

ExclusiveUse::~ExclusiveUse() {
    auto &in_use = pinion::immortal<InUse>();
    const std::lock_guard lock(in_use.mutex);
    in_use.handles.erase(in_use.handles.find(handle_));
}

Handle create_graph(unsigned flags) {
    require(flags == 0, invalid_value);
    return add_object(std::make_shared<Graph>());
}

void destroy_graph(Handle graph) {
    std::ranges::for_each(object<Graph>(graph)->nodes, remove_object);
    remove_object(graph);
}

Handle add_node(Handle graph_handle, const void *dependencies, size_t count, Work work) {
    const auto graph = object<Graph>(graph_handle);
    require(dependencies || count == 0, invalid_value);
    Step step{std::move(work)};
    for (size_t i = 0; i < count; ++i) {
        const auto earlier = object<Node>(static_cast<const Handle *>(dependencies)[i]);
        require(earlier->graph == graph_handle && step.dependencies.insert(earlier->index).second,
                invalid_value);
    }
    const auto node = std::make_shared<Node>();
    node->is_owned = false;
    node->graph = graph_handle;
    node->index = graph->steps.size();
    graph->steps.push_back(std::move(step));
    return graph->nodes.emplace_back(add_object(node));
}

Handle instantiate_graph(Handle graph, uint64_t flags) {
    require(flags == 0, invalid_value);
    const auto executable = std::make_shared<Executable>();
    executable->graph = graph;
    executable->steps = object<Graph>(graph)->steps;
    ++gpu_mock.graphs_instantiated;
    return add_object(executable);
}

// CUDA frees one that is in flight later. HIP 6.0 and 6.1 delete it at once.
void destroy_executable(Handle executable) {
    object<Executable>(executable);
    if (model.is_hip && is_in_use(executable))
        note_broken_rule("an executable graph was destroyed while it is in flight");
    remove_object(executable);
}

void update_kernel_node(Handle executable_handle, Handle node_handle, Work work) {
    const auto executable = object<Executable>(executable_handle);
    const auto node = object<Node>(node_handle);
    require(node->graph == executable->graph && node->index < executable->steps.size(),
            invalid_value);
    Work &recorded = executable->steps[node->index].work;
    require(recorded.is_launch && executable->ordinal == current_ordinal(), invalid_value);
    recorded = std::move(work);
    ++gpu_mock.nodes_updated;
}

void launch_graph(Handle handle, Handle stream) {
    const auto executable = object<Executable>(handle);
    if (executable->ordinal != current_ordinal())
        break_rule("a graph was launched while another device was current", invalid_context);
    for (const Step &step : executable->steps)
        for (Handle used : step.work.uses)
            if (used && !objects().contains(used))
                break_rule(format("a graph was launched after {}, which it uses, had gone", used));

    // Only CUDA orders the launches of one executable graph.
    if (executable->finish_last_launch && !model.is_hip)
        enqueue(stream, {}, executable->finish_last_launch);
    for (const size_t index : hostile_order(executable->steps))
        enqueue(stream, executable->steps[index].work);
    enqueue(stream, {handle}, [] {});
    executable->finish_last_launch = mark_stream(stream);
    ++gpu_mock.graphs_launched;
}

} // namespace mock
