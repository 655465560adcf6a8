// Times the CUDA plugin beside raw calls to the same driver. Over idle_cuda.c, which does nothing,
// the difference is the plugin's own cost, and what it allocates and records is counted too.
//
//     bench_cuda [--counts-only]
#include "measure.h"
#include "support/settings.h"

#include <algorithm>

namespace {

thread_local size_t allocations = 0;

} // namespace

// These take the place of the C library's, for the plugin too.
extern "C" void *__libc_malloc(size_t size);
extern "C" void *__libc_memalign(size_t alignment, size_t size);
extern "C" void *malloc(size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}
extern "C" void *aligned_alloc(size_t alignment, size_t size) noexcept {
    ++allocations;
    return __libc_memalign(alignment, size);
}

namespace bench {
namespace {

constexpr char kernels[] = {
#include "kernels.ptx.inc"
};

struct IdleCounts {
    size_t events_created;
    size_t events_recorded;
};

void count_steady_state(Runner &runner, const IdleCounts &counts) {
    constexpr size_t runs = 1000;
    const Row row = stream_row();
    row.prepare(runner);
    for (size_t run = 0; run < 10; ++run)
        row.run(runner);
    const IdleCounts before = counts;
    const size_t allocations_before = allocations;
    for (size_t run = 0; run < runs; ++run)
        row.run(runner);
    const size_t allocated = allocations - allocations_before;
    std::printf("in %zu launches: %zu heap allocations, %zu events created, %zu events recorded\n",
                runs * row.operations, allocated, counts.events_created - before.events_created,
                counts.events_recorded - before.events_recorded);
}

void run(bool counts_only) {
    const std::string ptx(kernels, sizeof kernels);
    const std::unique_ptr<PluginRunner> ours = plugin_runner("cuda", ptx, Form::binary);
    add_buffers(*ours);
    const pinion::SharedLibrary driver(
        pinion::setting("PINION_CUDA_DRIVER").value_or("libcuda.so.1"));
    const auto *counts = driver.find<const IdleCounts>("idle_counts");
    std::vector<Row> rows{stream_row(), large_stream_row()};
    if (!counts) {
        rows = call_rows();
        std::ranges::move(kernel_rows(), std::back_inserter(rows));
    }
    if (!counts_only)
        compare(rows, *ours, *cuda_runner(driver, ptx, *ours));
    if (counts)
        count_steady_state(*ours, *counts);
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    bench::run(argc > 1 && std::string_view(argv[1]) == "--counts-only");
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_cuda: %s\n", error.what());
    return 1;
}
