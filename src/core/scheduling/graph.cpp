#include "core/scheduling/graph.h"

#include "core/scheduling/queue.h"

#include <algorithm>

namespace pinion::core {

std::shared_ptr<Node> Graph::checked_node(Operation operation, bool is_launch) {
    check(operation);
    const auto node = std::make_shared<Node>(Node{std::move(operation), is_launch});
    for_each_pointer(node->operation, [&](const void *pointer) {
        if (Ref<Allocation> allocation = context().allocations().find(pointer))
            node->allocations.push_back(std::move(allocation));
    });
    return node;
}

std::vector<NodeId> Graph::all_dependencies(std::span<const NodeId> given, bool is_barrier) const {
    const auto count = static_cast<NodeId>(nodes_.size());
    for (const NodeId id : given)
        if (id >= count)
            fail(PI_ERROR_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                 "sync point {} is none of the {} commands that have been recorded", id, count);
    if (is_in_order_ && count != 0)
        return {count - 1};

    std::vector<NodeId> all(given.begin(), given.end());
    if (barrier_)
        all.push_back(*barrier_);
    if (is_barrier && given.empty())
        for (NodeId id = follows_all_; id < count; ++id)
            all.push_back(id);
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
}

NodeId Graph::append(Operation &&operation, bool is_launch, std::span<const NodeId> dependencies) {
    const auto *marker = std::get_if<Marker>(&operation);
    const bool is_barrier = marker && marker->is_barrier;
    const std::shared_ptr<Node> node = checked_node(std::move(operation), is_launch);

    const std::lock_guard lock(mutex_);
    if (is_finalized_)
        fail(PI_ERROR_INVALID_OPERATION, "the command buffer has been finalised");
    node->dependencies = all_dependencies(dependencies, is_barrier);
    const auto id = static_cast<NodeId>(nodes_.size());
    nodes_.push_back(node);
    if (is_barrier)
        barrier_ = id;
    if (is_barrier && dependencies.empty())
        follows_all_ = id;
    return id;
}

void Graph::finalize() {
    const std::lock_guard lock(mutex_);
    if (is_finalized_)
        fail(PI_ERROR_INVALID_OPERATION, "the command buffer has been finalised before");
    executable_ = instantiate(nodes_, nullptr);
    is_finalized_ = true;
}

void Graph::require_finalized() const {
    if (!is_finalized_)
        fail(PI_ERROR_INVALID_OPERATION, "the command buffer has not been finalised");
}

void Graph::update(std::span<const Update> updates) {
    require_finalized();
    Nodes others; // the new nodes, and then the old, whose destructors may call the client
    others.reserve(updates.size());
    const std::lock_guard lock(mutex_);
    for (const auto &[id, launch] : updates) {
        if (id >= nodes_.size())
            fail(PI_ERROR_INVALID_VALUE, "{} is none of the {} commands that have been recorded",
                 id, nodes_.size());
        if (!nodes_[id]->is_launch)
            fail(PI_ERROR_INVALID_VALUE, "command {} is not a launch", id);
        const std::shared_ptr<Node> node = checked_node(launch, true);
        node->dependencies = nodes_[id]->dependencies;
        others.push_back(node);
    }
    for (size_t i = 0; i < updates.size(); ++i)
        nodes_[updates[i].node].swap(others[i]);
    is_executable_stale_ |= !updates.empty();
}

Replay Graph::replay_for(const Queue &queue) {
    require_context(queue.context(), "the command buffer");
    if (&queue.device() != &device_)
        fail(PI_ERROR_INCOMPATIBLE_COMMAND_QUEUE_KHR,
             "the command buffer is for device '{}', but the queue is on another, '{}'",
             device_.properties().name, queue.device().properties().name);
    require_finalized();
    std::shared_ptr<const ExecutableGraph> stale; // dropped outside the lock
    const std::lock_guard lock(mutex_);
    if (is_executable_stale_) {
        stale = std::exchange(executable_, instantiate(nodes_, executable_.get()));
        is_executable_stale_ = false;
    }
    return {executable_};
}

} // namespace pinion::core
