#include "gpu/stream.h"

#include "gpu/function.h"
#include "gpu/graph.h"
#include "gpu/transfer.h"

namespace pinion::gpu {
namespace {

class Stream final : public core::Stream {
public:
    Stream(const Device &device, ActiveDevice &active, Owned stream, bool is_timed)
        : device_(device), active_(active), stream_(std::move(stream)), is_timed_(is_timed) {}

    core::FencePtr submit(const core::Operation &operation, std::span<core::Fence *const> waits,
                          bool fenced) override {
        const ScopedContext scope(active_);
        for (core::Fence *fence : waits)
            driver.stream_wait(stream_.get(), reinterpret_cast<Handle>(fence->native()), 0);
        FencePool::Taken fence = fenced ? active_.fences(is_timed_).take() : nullptr;
        if (fence && is_timed_)
            fence->record_start(stream_.get(), active_.clock());

        // A launch that is refused leaves nothing to wait for.
        const auto *launch = std::get_if<core::Launch>(&operation);
        if (launch)
            enqueue(*launch);
        try {
            if (!launch)
                enqueue_any(operation);
            if (fence)
                fence->record_end(stream_.get());
        } catch (...) {
            driver.synchronize_stream.raw(stream_.get());
            throw;
        }
        return fence;
    }

    void launch(const core::LaunchRequest &launch) override {
        const ScopedContext scope(active_);
        run_kernel(launch.function, launch.grid, launch.kernel.arguments());
    }

    void flush() noexcept override {} // these drivers hold nothing back
    void finish() override {
        const ScopedContext scope(active_);
        driver.synchronize_stream(stream_.get());
    }
    pi_native_handle native() override { return stream_.native(); }

private:
    void run_kernel(const core::Function &function, const core::Grid &grid,
                    const core::Arguments &arguments) {
        static_cast<const Function &>(function).launch(grid, arguments, parameters_, stream_.get());
    }

    void enqueue_any(const core::Operation &operation) {
        std::visit([&](const auto &what) { enqueue(what); }, operation);
    }
    void enqueue(const core::Launch &launch) {
        run_kernel(*launch.function, launch.grid, launch.arguments);
    }
    void enqueue(const core::Replay &replay) {
        if (!launch_driver_graph(replay, stream_.get()))
            for (const std::shared_ptr<const core::Node> &node : replay.graph->nodes())
                enqueue_any(node->operation);
    }
    void enqueue(const core::Marker & /*marker*/) {}
    void enqueue(const core::NativeCommand &command) { command.run(stream_.native()); }
    void enqueue(const core::Hint &hint) {
        if (device_.takes_hints())
            transfer(hint, device_.ordinal(), stream_.get());
    }
    void enqueue(const core::Copy &copy) { transfer(copy, stream_.get()); }
    void enqueue(const core::Fill &fill) { transfer(fill, stream_.get()); }
    void enqueue(const core::Map &map) { transfer(map, stream_.get()); }
    void enqueue(const core::Unmap &unmap) { transfer(unmap, stream_.get()); }

    const Device &device_;
    ActiveDevice &active_;
    Owned stream_;
    bool is_timed_;
    ParameterBuffer parameters_; // a member, so that its storage is reused
};

} // namespace

std::unique_ptr<core::Stream> make_stream(const Device &device, ActiveDevice &active, Owned stream,
                                          pi_queue_properties flags) {
    return std::make_unique<Stream>(device, active, std::move(stream),
                                    flags & PI_QUEUE_FLAG_PROFILING_ENABLE);
}

} // namespace pinion::gpu
