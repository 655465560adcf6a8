// A fault in each kernel but the last, for `pinion exec --check`. The program ignores all errors.
#include <sycl/sycl.hpp>

namespace {

constexpr int count = 64;
const sycl::nd_range<1> grid(count, 32);

void store(int *to, size_t i) {
    to[i] = 1; // fault: write out of bounds
}

struct Padded {
    char tag;
    int value;
};

} // namespace

int main() {
    sycl::queue queue([](const sycl::exception_list &) {}, sycl::property::queue::in_order());
    int *out = sycl::malloc_device<int>(count, queue);
    int *blank = sycl::malloc_device<int>(count, queue);
    int *freed = sycl::malloc_device<int>(count, queue);
    int *null = nullptr;
    sycl::free(freed, queue);
    queue.memset(out, 0, count * sizeof *out).wait();
    const auto run = [&](auto kernel) {
        try {
            queue.submit([&](sycl::handler &handler) {
                const sycl::local_accessor<int> tile(32, handler);
                handler.parallel_for(grid, [=](sycl::nd_item<1> item) {
                    kernel(item, item.get_global_id(0), item.get_local_id(0), tile);
                });
            });
            queue.wait();
        } catch (const sycl::exception &) {
        }
    };
    using Item = sycl::nd_item<1>;

    run([=](Item, size_t i, size_t, auto) { store(out, i + 1); });
    run([=](Item, size_t i, size_t, auto) {
        out[i] = freed[i]; // fault: read of freed memory
    });
    run([=](Item, size_t i, size_t, auto) {
        null[i] = 1; // fault: write through a null pointer
    });
    run([=](Item, size_t, size_t l, auto tile) {
        tile[l + 1] = 1; // fault: offset 128
    });
    run([=](Item, size_t i, size_t, auto) {
        out[i] = blank[i] + 1; // fault: an uninitialised value is stored
    });
    run([=](Item item, size_t i, size_t l, auto tile) {
        if (l < 16)
            tile[l] = 1;
        sycl::group_barrier(item.get_group());
        out[i] = tile[l]; // fault: an uninitialised value is stored
    });
    run([=](Item, size_t i, size_t l, auto tile) {
        tile[l] = i;
        out[i] = tile[l & ~1]; // fault: data race
    });
    run([=](Item, size_t i, size_t l, auto) {
        out[l] = i; // fault: data race
    });
    run([=](Item item, size_t, size_t l, auto) {
        if (l < 16)
            sycl::group_barrier(item.get_group()); // fault: reach a barrier
    });
    run([=](Item item, size_t i, size_t l, auto tile) {
        using Counter =
            sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
        tile[l] = i;
        sycl::group_barrier(item.get_group());
        Counter(*out) += sycl::reduce_over_group(item.get_group(), tile[31 - l], sycl::plus());
        Padded padded;
        padded.tag = 1;
        padded.value = i;
        if (i < count / 2)
            reinterpret_cast<Padded *>(blank)[i] = padded;
    });
}
