// A replay goes through the graph in stages. Sharing a stage between threads costs more than most
// small kernels do, and only running a kernel tells how long it takes. So each stage is timed, and
// one that has proved short is run by one thread, which goes straight on to the next.
#include "emulator/graph.h"

#include "emulator/context.h"
#include "emulator/launch.h"
#include "emulator/module.h"
#include "emulator/transfer.h"
#include "support/clock.h"

#include <algorithm>

namespace pinion::emulator {
namespace {

// The work, in nanoseconds, below which a second thread saves less than it costs.
constexpr uint64_t short_stage = 4000;
// How often a stage that has been long must be short before it runs alone. So a kernel whose time
// depends on its data keeps its threads.
constexpr uint8_t runs_to_prove_short = 4;
// Reading the clock takes as long as the smallest kernels do. So up to this many stages are timed
// together, if they are so tiny that all of them together are still short.
constexpr ptrdiff_t max_batch = 16;

/// Nodes that depend only on those of earlier stages, and how long they have been taking. Replays
/// may run at once, and it does not matter whose observation is kept.
class Stage {
public:
    std::vector<core::NodeId> nodes;

    bool is_shared() const { return shared_runs_left_.load(std::memory_order_relaxed) != 0; }
    bool is_tiny() const { return is_tiny_.load(std::memory_order_relaxed); }

    // It writes only what changes, since the next replay may be on another core.
    void note_work(uint64_t nanoseconds) const {
        if (nanoseconds > short_stage)
            shared_runs_left_.store(runs_to_prove_short, std::memory_order_relaxed);
        else if (const uint8_t left = shared_runs_left_.load(std::memory_order_relaxed))
            shared_runs_left_.store(left - 1, std::memory_order_relaxed);
        if (const bool tiny = nanoseconds <= short_stage / max_batch; tiny != is_tiny())
            is_tiny_.store(tiny, std::memory_order_relaxed);
    }

private:
    mutable std::atomic<uint8_t> shared_runs_left_ = 1;
    mutable std::atomic<bool> is_tiny_ = false;
};
using Stages = std::vector<Stage>;

// Puts each node in the first stage that it can be in.
std::shared_ptr<const Stages> stages_of(const core::Nodes &nodes) {
    std::vector<size_t> stage_of(nodes.size());
    size_t count = 0;
    for (size_t id = 0; id < nodes.size(); ++id) {
        for (const core::NodeId earlier : nodes[id]->dependencies)
            stage_of[id] = std::max(stage_of[id], stage_of[earlier] + 1);
        count = std::max(count, stage_of[id] + 1);
    }
    const auto stages = std::make_shared<Stages>(count);
    for (core::NodeId id = 0; id < nodes.size(); ++id)
        (*stages)[stage_of[id]].nodes.push_back(id);
    return stages;
}

class StagedGraph final : public core::ExecutableGraph {
public:
    /// All versions of a graph have the same stages, and share what has been learnt about them.
    StagedGraph(const core::Nodes &nodes, const StagedGraph *previous, unsigned threads)
        : ExecutableGraph(nodes), stages_(previous ? previous->stages_ : stages_of(nodes)),
          threads_(threads), plans_(nodes.size()) {
        for (size_t id = 0; id < nodes.size(); ++id)
            if (const auto *launch = std::get_if<core::Launch>(&nodes[id]->operation);
                launch && !static_cast<const Function *>(launch->function)->checked_code())
                plans_[id].emplace(*launch, threads, LaunchPlan::Threads::one);
    }

    const Stages &stages() const { return *stages_; }

    // Markers and hints have no work, in either of these.
    void run_alone(core::NodeId id, core::Command &command,
                   const KernelEnvironment &environment) const {
        static_cast<Context &>(command.context()).note(nodes()[id]->operation);
        if (plans_[id])
            plans_[id]->run_alone(environment, Cancellation::of(command));
        else if (const auto *launch = std::get_if<core::Launch>(&nodes()[id]->operation))
            launch_job(command, *launch, 1)->work();
        else if (const auto *copy = std::get_if<core::Copy>(&nodes()[id]->operation))
            transfer_now(*copy);
        else if (const auto *fill = std::get_if<core::Fill>(&nodes()[id]->operation))
            transfer_now(*fill);
    }
    std::unique_ptr<Job> job_for(core::NodeId id, core::Command &command) const {
        const core::Operation &operation = nodes()[id]->operation;
        static_cast<Context &>(command.context()).note(operation);
        if (const auto *launch = std::get_if<core::Launch>(&operation))
            return launch_job(command, *launch, threads_);
        if (const auto *copy = std::get_if<core::Copy>(&operation))
            return transfer_job(command, *copy);
        const auto *fill = std::get_if<core::Fill>(&operation);
        return fill ? transfer_job(command, *fill) : nullptr;
    }

private:
    std::shared_ptr<const Stages> stages_;
    unsigned threads_;
    std::vector<std::optional<LaunchPlan>> plans_; // for each node that is an unchecked launch
};

class Graph final : public core::Graph {
public:
    Graph(core::Context &context, core::Device &device, bool is_in_order, unsigned threads)
        : core::Graph(context, device, is_in_order), threads_(threads) {}

private:
    std::shared_ptr<const core::ExecutableGraph>
    instantiate(const core::Nodes &nodes, const core::ExecutableGraph *previous) override {
        return std::make_shared<StagedGraph>(nodes, static_cast<const StagedGraph *>(previous),
                                             threads_);
    }

    unsigned threads_;
};

/// Each round is either one shared stage, or all the stages up to the next shared one.
class ReplayJob final : public Job {
public:
    ReplayJob(core::Command &command, const StagedGraph &graph)
        : Job(command, Rounds::several), graph_(graph), stage_(graph.stages().begin()) {
        prepare_round();
    }

    void work() override {
        if (parts_.empty())
            return run_short_stages();
        const uint64_t start = host_time();
        for (const std::unique_ptr<Job> &part : parts_)
            part->work();
        shared_work_.fetch_add(host_time() - start, std::memory_order_relaxed);
    }

private:
    bool is_done() const { return stage_ == graph_.stages().end(); }
    bool is_at_short_stage() const { return !is_done() && !stage_->is_shared(); }

    bool prepare_round() {
        size_t pieces = 0;
        for (; !is_done() && stage_->is_shared(); ++stage_) {
            for (const core::NodeId id : stage_->nodes)
                if (std::unique_ptr<Job> part = graph_.job_for(id, command()))
                    pieces += parts_.emplace_back(std::move(part))->piece_count();
            if (pieces != 0)
                break;
            stage_->note_work(0);
        }
        set_piece_count(std::max<size_t>(pieces, 1));
        return !is_done();
    }

    bool prepare_next_round() override {
        if (!parts_.empty()) {
            stage_++->note_work(shared_work_.exchange(0, std::memory_order_relaxed));
            parts_.clear();
        }
        return prepare_round();
    }

    void run_short_stages() {
        const KernelEnvironment environment;
        for (uint64_t start = host_time(); is_at_short_stage();) {
            const Stages::const_iterator first = stage_;
            do
                for (const core::NodeId id : stage_++->nodes)
                    graph_.run_alone(id, command(), environment);
            while (first->is_tiny() && is_at_short_stage() && stage_->is_tiny() &&
                   stage_ - first < max_batch);
            const uint64_t end = host_time();
            const uint64_t mean =
                (end - std::exchange(start, end)) / static_cast<uint64_t>(stage_ - first);
            std::for_each(first, stage_, [&](const Stage &stage) { stage.note_work(mean); });
        }
    }

    const StagedGraph &graph_;
    Stages::const_iterator stage_;
    std::vector<std::unique_ptr<Job>> parts_; // of a shared stage: one for each node with work
    std::atomic<uint64_t> shared_work_ = 0;   // in nanoseconds, of all threads together
};

} // namespace

core::Ref<core::Graph> make_graph(core::Context &context, core::Device &device, bool is_in_order,
                                  unsigned threads) {
    return core::make<Graph>(context, device, is_in_order, threads);
}

std::unique_ptr<Job> replay_job(core::Command &command, const core::Replay &replay) {
    return std::make_unique<ReplayJob>(command, static_cast<const StagedGraph &>(*replay.graph));
}

} // namespace pinion::emulator
