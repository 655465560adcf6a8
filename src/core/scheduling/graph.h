// Command graphs: operations that are recorded once, with their dependencies, and replayed as one
// command any number of times.
#pragma once

#include "core/scheduling/operation.h"

#include <span>

namespace pinion::core {

class Queue;

/// Nodes are numbered from 0 as they are recorded, so each depends only on lower numbers.
using NodeId = pi_uint32;

struct Node {
    Operation operation; // a Marker, Launch, Copy, Fill or Hint
    bool is_launch;      // also if its grid is empty, which makes the operation a Marker
    std::vector<NodeId> dependencies;         // rising, and each once
    std::vector<Ref<Allocation>> allocations; // the USM that the operation's pointers lie in
};

/// A node never changes. An update replaces it, and leaves the others shared with older versions.
using Nodes = std::vector<std::shared_ptr<const Node>>;

/// One version of a finalised graph. A Replay holds it, so an update never affects a replay that
/// has been enqueued. A backend may derive from this, to keep what it has prepared. If it has
/// nothing better, it runs the nodes in order.
class ExecutableGraph {
public:
    explicit ExecutableGraph(Nodes nodes) : nodes_(std::move(nodes)) {}
    ExecutableGraph(const ExecutableGraph &) = delete;
    virtual ~ExecutableGraph() = default;

    const Nodes &nodes() const { return nodes_; }

private:
    Nodes nodes_;
};

/// Visits the pointers that may be to USM, which an operation does not hold as it does objects.
template <class Visit>
void for_each_pointer(const Operation &operation, const Visit &visit) {
    if (const auto *copy = std::get_if<Copy>(&operation)) {
        visit(copy->source.base);
        visit(copy->target.base);
    } else if (const auto *fill = std::get_if<Fill>(&operation)) {
        visit(fill->target.base);
    } else if (const auto *hint = std::get_if<Hint>(&operation)) {
        visit(hint->pointer);
    } else if (const auto *launch = std::get_if<Launch>(&operation)) {
        for (size_t i = 0; i < launch->arguments.size(); ++i)
            if (launch->arguments[i].kind == ArgumentKind::pointer)
                visit(launch->arguments[i].pointer());
    } else if (const auto *replay = std::get_if<Replay>(&operation)) {
        for (const std::shared_ptr<const Node> &node : replay->graph->nodes())
            for_each_pointer(node->operation, visit);
    }
}

/// A graph is for one device. A call that fails leaves it as it was.
class Graph : public ContextObject {
public:
    static constexpr Kind kind{"command buffer", PI_ERROR_INVALID_COMMAND_BUFFER_KHR};

    /// A launch that is to take the place of a recorded one.
    struct Update {
        NodeId node;
        Operation launch; // from LaunchRequest::capture
    };

    /// In a graph that `is_in_order`, each node also depends on the one before it.
    Graph(Context &context, Device &device, bool is_in_order)
        : ContextObject(kind, context), device_(device), is_in_order_(is_in_order) {}

    Device &device() const { return device_; }
    bool is_finalized() const { return is_finalized_; }

    /// As on a queue, later nodes depend on a barrier, and a barrier with no `dependencies` depends
    /// on all earlier nodes.
    NodeId add(Operation &&operation, std::span<const NodeId> dependencies) {
        return append(std::move(operation), false, dependencies);
    }
    NodeId add(const LaunchRequest &launch, std::span<const NodeId> dependencies) {
        return append(launch.capture(), true, dependencies);
    }
    void finalize();

    // These two are for a graph that has been finalised.
    void update(std::span<const Update> updates);
    /// Returns the operation that runs the graph as it is now, for `queue` to enqueue.
    Replay replay_for(const Queue &queue);

protected:
    /// Throws if the backend would refuse to run the operation.
    virtual void check(const Operation & /*operation*/) {}
    /// Prepares a version. `previous` is null for the first, and otherwise differs only in
    /// launches.
    virtual std::shared_ptr<const ExecutableGraph>
    instantiate(const Nodes &nodes, const ExecutableGraph * /*previous*/) {
        return std::make_shared<ExecutableGraph>(nodes);
    }

private:
    NodeId append(Operation &&operation, bool is_launch, std::span<const NodeId> dependencies);
    std::vector<NodeId> all_dependencies(std::span<const NodeId> given, bool is_barrier) const;
    std::shared_ptr<Node> checked_node(Operation operation, bool is_launch);
    void require_finalized() const;

    Device &device_;
    const bool is_in_order_;

    std::mutex mutex_;
    Nodes nodes_;
    std::optional<NodeId> barrier_; // the newest
    NodeId follows_all_ = 0;        // the newest node that depends on all earlier ones
    std::atomic<bool> is_finalized_ = false;
    // Updates often come in a row, so the next version is prepared only when it is replayed.
    std::shared_ptr<const ExecutableGraph> executable_;
    bool is_executable_stale_ = false;
};

} // namespace pinion::core
