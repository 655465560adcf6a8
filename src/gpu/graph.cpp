#include "gpu/graph.h"

#include "core/memory/split_transfer.h"
#include "core/memory/virtual_memory.h"
#include "gpu/function.h"
#include "gpu/transfer.h"
#include "support/overloaded.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

// From 6.2 on, HIP keeps the arguments of every update until the executable graph is destroyed.
constexpr size_t max_updates_in_place = 1 << 16;

template <class Visit>
void for_each_dispatch(const core::Launch &launch, Visit visit) {
    static_cast<const Function *>(launch.function)
        ->for_each_dispatch(launch.grid, launch.arguments, visit);
}

/// The driver's graph, with a node for each of ours. It serves all versions that differ only in
/// their launches' arguments and grids, since a replay that was deferred may be of an old one.
class DriverGraph {
public:
    /// The context is current, and the driver can hold all the nodes.
    DriverGraph(const PrimaryContext &context, const core::Nodes &nodes)
        : graph_(context, driver.create_graph.get<Handle>(0U), driver.destroy_graph),
          handles_(add_all(nodes)),
          executable_(context, driver.instantiate_graph.get<Handle>(graph_.get(), uint64_t{0}),
                      driver.destroy_executable),
          loaded_(nodes.begin(), nodes.end()) {}

    bool is_worn_out() const { return updates_ >= max_updates_in_place; }

    /// Updates whichever nodes differ from `nodes` first. That affects no earlier launch.
    void launch(const core::Nodes &nodes, Handle stream) {
        const std::lock_guard lock(mutex_);
        for (size_t id = 0; id < nodes.size(); ++id) {
            if (!loaded_[id].owner_before(nodes[id]) && !nodes[id].owner_before(loaded_[id]))
                continue;
            loaded_[id].reset();
            for_each_dispatch(
                std::get<core::Launch>(nodes[id]->operation), [&](const Dispatch &dispatch) {
                    vendor::update_kernel_node(executable_.get(), handles_[id], dispatch);
                });
            loaded_[id] = nodes[id];
            ++updates_;
        }
        driver.launch_graph(executable_.get(), stream);
    }

private:
    std::vector<Handle> add_all(const core::Nodes &nodes) const {
        std::vector<Handle> handles;
        std::vector<Handle> after;
        for (const std::shared_ptr<const core::Node> &node : nodes) {
            after.clear();
            for (const core::NodeId id : node->dependencies)
                after.push_back(handles[id]);
            handles.push_back(add(node->operation, {graph_.get(), after}));
        }
        return handles;
    }

    static Handle add(const core::Operation &operation, const NodePlace &place) {
        if (const auto *launch = std::get_if<core::Launch>(&operation)) {
            Handle node = nullptr;
            for_each_dispatch(*launch, [&](const Dispatch &dispatch) {
                node = vendor::add_kernel_node(place, dispatch);
            });
            return node;
        }
        if (const auto *copy = std::get_if<core::Copy>(&operation))
            return vendor::add_copy_node(place, copy->target.address(), copy->source.address(),
                                         core::volume(copy->extent));
        if (const auto *fill = std::get_if<core::Fill>(&operation)) {
            const FillElement element = *element_of(*fill);
            return vendor::add_fill_node(place, fill->target.address(), element,
                                         core::volume(fill->extent) / element.size);
        }
        return place.add(driver.add_empty_node);
    }

    Owned graph_; // an update names one of its nodes, so it lasts as long as the executable
    std::vector<Handle> handles_;
    Owned executable_;

    std::mutex mutex_; // a driver's graph objects are not thread-safe
    // The nodes whose arguments the executable has. Holding them would mean freeing memory inside
    // a launch, under its queue's lock.
    std::vector<std::weak_ptr<const core::Node>> loaded_;
    std::atomic<size_t> updates_ = 0;
};

struct ExecutableGraph final : core::ExecutableGraph {
    ExecutableGraph(const core::Nodes &nodes, std::shared_ptr<DriverGraph> in_driver)
        : core::ExecutableGraph(nodes), in_driver(std::move(in_driver)) {}

    const std::shared_ptr<DriverGraph> in_driver; // null for one that replays in order
};

class Graph final : public core::Graph {
public:
    Graph(core::Context &context, Device &device, ActiveDevice &active, bool is_in_order)
        : core::Graph(context, device, is_in_order), active_(active),
          takes_hints_(device.takes_hints()) {}

private:
    void check(const core::Operation &operation) override {
        if (const auto *launch = std::get_if<core::Launch>(&operation))
            for_each_dispatch(*launch, [](const Dispatch & /*dispatch*/) {});
    }

    std::shared_ptr<const core::ExecutableGraph>
    instantiate(const core::Nodes &nodes, const core::ExecutableGraph *previous) override {
        const auto *earlier = static_cast<const ExecutableGraph *>(previous);
        if (earlier && can_update(*earlier, nodes))
            return std::make_shared<ExecutableGraph>(nodes, earlier->in_driver);
        const ScopedContext scope(active_);
        const bool fits = vendor::has_graphs() && !nodes.empty() &&
                          std::ranges::all_of(nodes, [&](const auto &node) {
                              return is_one_node(node->operation);
                          });
        return std::make_shared<ExecutableGraph>(
            nodes, fits ? std::make_shared<DriverGraph>(active_, nodes) : nullptr);
    }

    // A node keeps its kernel, so that every version holds the modules that the driver's graph
    // names.
    static bool can_update(const ExecutableGraph &earlier, const core::Nodes &nodes) {
        const auto can_become = [](const auto &old_node, const auto &new_node) {
            const auto *from = std::get_if<core::Launch>(&old_node->operation);
            const auto *to = std::get_if<core::Launch>(&new_node->operation);
            return old_node == new_node ||
                   (from && to && from->function->native() == to->function->native() &&
                    is_one_dispatch(*to));
        };
        return earlier.in_driver && !earlier.in_driver->is_worn_out() &&
               std::ranges::equal(earlier.nodes(), nodes, can_become);
    }

    static bool is_one_dispatch(const core::Launch &launch) {
        size_t count = 0;
        for_each_dispatch(launch, [&](const Dispatch & /*dispatch*/) { ++count; });
        return count == 1 &&
               !static_cast<const Function *>(launch.function)->copies_images(launch.arguments);
    }

    // Where one run of bytes lies, if a node may use it. Drivers say little of pageable memory in
    // graphs, and what is mapped in a reservation may change between replays.
    std::optional<Location> location_for_node(const core::Place &place, const Size3 &extent) const {
        if (!place.base || !is_contiguous(place, extent) || core::volume(extent) > INT32_MAX ||
            dynamic_cast<core::Reservation *>(context().allocations().find(place.base).get()))
            return std::nullopt;
        const Location location = vendor::locate(place.address());
        const bool is_peer =
            location.kind == MemoryKind::device && location.ordinal != active_.ordinal();
        if (is_peer || location.kind == MemoryKind::pageable)
            return std::nullopt;
        return location;
    }

    bool is_one_node(const core::Operation &operation) const {
        return std::visit(Overloaded{
                              [](const core::Marker &) { return true; },
                              [&](const core::Hint &) { return !takes_hints_; },
                              [](const core::Launch &launch) { return is_one_dispatch(launch); },
                              [&](const core::Copy &copy) {
                                  const auto from = location_for_node(copy.source, copy.extent);
                                  const auto to = location_for_node(copy.target, copy.extent);
                                  return from && to && !(from->is_on_host() && to->is_on_host());
                              },
                              [&](const core::Fill &fill) {
                                  return location_for_node(fill.target, fill.extent) &&
                                         element_of(fill);
                              },
                              [](const auto & /*never_recorded*/) { return false; },
                          },
                          operation);
    }

    ActiveDevice &active_;
    bool takes_hints_;
};

} // namespace

core::Ref<core::Graph> make_graph(core::Context &context, Device &device, ActiveDevice &active,
                                  bool is_in_order) {
    return core::make<Graph>(context, device, active, is_in_order);
}

bool launch_driver_graph(const core::Replay &replay, Handle stream) {
    const auto &graph = static_cast<const ExecutableGraph &>(*replay.graph);
    if (graph.in_driver)
        graph.in_driver->launch(graph.nodes(), stream);
    return graph.in_driver != nullptr;
}

} // namespace pinion::gpu
