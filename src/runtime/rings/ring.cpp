#include "runtime/rings/ring.h"

#include "support/arithmetic.h"

#include <numeric>

namespace pinion::runtime {
namespace {

// A ring is mapped if rounding its size up adds at most this much, or at most doubles it. Beyond
// that, the second buffer of a copying ring wastes less.
constexpr size_t tolerated_slack = 64 << 20;

} // namespace

Ring::Ring(Session::Ptr session, size_t count, size_t element_size,
           const pinion_ring_options &options)
    : session_(std::move(session)), info_{count, element_size, count} {
    if (const size_t bytes = saturating_multiply(count, element_size);
        bytes == 0 || bytes > PTRDIFF_MAX / 4)
        fail(PI_ERROR_INVALID_BUFFER_SIZE, "a ring of {} elements of {} bytes is {}", count,
             element_size, bytes == 0 ? "empty" : "larger than any memory");
    if (const size_t mapped = mapped_size(options); mapped != 0) {
        info_.period = mapped / element_size;
        store_ = mapped_twice(session_, mapped);
    } else {
        store_ = in_two_buffers(session_, size());
    }
    info_.copy_reason = copy_reason_.c_str();
}

// The two mappings line up only if their size is a multiple of both the mapping granularity and the
// element size.
size_t Ring::mapped_size(const pinion_ring_options &options) {
    const PluginContext &pi = session_->pi();
    size_t granularity = 0;
    pi_bool is_coherent = PI_FALSE;
    session_->with_health_check([&] {
        PINION_CALL(pi, pinionVirtualMemGetInfo, session_->context(),
                    PINION_VIRTUAL_MEM_INFO_GRANULARITY, sizeof granularity, &granularity, nullptr);
        PINION_CALL(pi, pinionVirtualMemGetInfo, session_->context(),
                    PINION_VIRTUAL_MEM_INFO_COHERENT_ALIASES, sizeof is_coherent, &is_coherent,
                    nullptr);
    });
    const size_t unit = saturating_multiply(granularity / std::gcd(granularity, info_.element_size),
                                            info_.element_size);
    const size_t rounded = unit == 0 ? 0 : round_up(size(), unit);
    if (options.always_copies)
        copy_reason_ = "it was asked to copy";
    else if (granularity == 0)
        copy_reason_ = "the device has no virtual memory";
    else if (!is_coherent)
        copy_reason_ = "the device's caches may not see that two addresses are one";
    else if (rounded - size() > (options.wraps_exactly ? 0 : std::max(size(), tolerated_slack)))
        copy_reason_ = format("mapping would round its {} bytes up to {}", size(), rounded);
    return copy_reason_.empty() ? rounded : 0;
}

void Ring::rotate(int64_t steps) {
    const auto period = static_cast<int64_t>(info_.period);
    if (const auto first = static_cast<size_t>((period - steps % period) % period); first != 0)
        with_store([&](RingStore &store) { store.restart_at(first * info_.element_size); });
}

void *Ring::mirror() {
    const std::lock_guard lock(mutex_);
    mirror_.resize(divide_up(size(), sizeof(std::max_align_t)));
    return mirror_.data();
}

} // namespace pinion::runtime
