#include "runtime/rings/halo.h"

#include "support/arithmetic.h"

namespace pinion::runtime {
namespace {

constexpr size_t max_copied_runs = 2;

constexpr const char *kernel_source = R"(
#define PARAMETERS \
    global WORD *ring, global const ulong *indices, global WORD *packed, ulong first, ulong words
#define IN_RING ring[indices[get_global_id(0)] * words + w]
#define IN_PACKED packed[(first + get_global_id(0)) * words + w]
kernel void gather(PARAMETERS) { for (ulong w = 0; w < words; ++w) IN_PACKED = IN_RING; }
kernel void scatter(PARAMETERS) { for (ulong w = 0; w < words; ++w) IN_RING = IN_PACKED; }
)";

} // namespace

Halo::Halo(Session::Ptr session, std::span<const size_t> indices)
    : session_(std::move(session)), count_(indices.size()) {
    for (const size_t index : indices) {
        end_ = std::max(end_, saturating_add(index, 1));
        if (runs_.empty() || runs_.back().start + runs_.back().length != index)
            runs_.push_back({index, 0});
        ++runs_.back().length;
    }
    const PluginContext &pi = session_->pi();
    if (runs_.size() > max_copied_runs &&
        pi.value<pi_bool>(pi.piDeviceGetInfo, session_->view().info.handle,
                          PI_DEVICE_INFO_COMPILER_AVAILABLE)) {
        indices_.emplace(session_, Shape::of_buffer(indices.size_bytes()), indices.data());
        runs_ = {};
    }
}

const Kernel &Halo::kernel_for(bool is_gather, size_t word_size) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<BuiltProgram> &program = programs_[word_size];
    if (!program)
        program = session_->build(Code(
            {.source = kernel_source, .options = word_size == 1 ? "-DWORD=uchar" : "-DWORD=uint"}));
    return program->kernel(is_gather ? "gather" : "scatter");
}

void Halo::exchange(bool is_gather, Ring &ring, const Memory &packed, size_t first) {
    const size_t element_size = ring.info().element_size;
    session_->require_same(ring.session(), "the ring");
    session_->require_same(packed.session(), "packed");
    packed.require_buffer("packed");
    if (end_ > ring.info().count)
        fail(PI_ERROR_INVALID_VALUE, "the halo has index {}, but the ring has {} elements",
             end_ - 1, ring.info().count);
    if (saturating_add(first, count_) > packed.shape().size() / element_size)
        fail(PI_ERROR_INVALID_VALUE,
             "{} elements from {} on run past packed, which has room for {}", count_, first,
             packed.shape().size() / element_size);

    if (!indices_)
        return ring.with_store([&](const RingStore &store) {
            for (const Run &run : runs_) {
                store.exchange(is_gather, run.start * element_size, packed, first * element_size,
                               run.length * element_size);
                first += run.length;
            }
        });
    const size_t word_size = element_size % 4 == 0 ? 4 : 1;
    const size_t words = element_size / word_size;
    const Kernel &kernel = kernel_for(is_gather, word_size);
    const pinion_launch_argument arguments[] = {ring.argument(),
                                                {PINION_ARGUMENT_BUFFER, indices_->handle()},
                                                {PINION_ARGUMENT_BUFFER, packed.handle()},
                                                PINION_VALUE(first),
                                                PINION_VALUE(words)};
    session_->submit(is_gather ? "gather" : "scatter", [&](pi_event *event) {
        kernel.launch(session_->queue(), {.argument_count = std::size(arguments),
                                          .arguments = arguments,
                                          .global_size = {count_},
                                          .event = event});
    });
}

} // namespace pinion::runtime
