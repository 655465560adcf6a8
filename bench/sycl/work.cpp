// One SYCL program for both stacks. It prints each row's name, microseconds and checksum; with an
// argument it only runs one small kernel.
#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>
#include <numeric>

using namespace sycl;

constexpr size_t side = 512, count = side * side, tile = 16;

template <class Work>
static void time_row(const char *name, const float *out, size_t size, Work work) {
    using Clock = std::chrono::steady_clock;
    work();
    const Clock::time_point start = Clock::now();
    int repeats = 0;
    for (; Clock::now() - start < std::chrono::milliseconds(100); ++repeats)
        work();
    const std::chrono::duration<double, std::micro> taken = Clock::now() - start;
    std::printf("%s,%f,%f\n", name, taken.count() / repeats, std::accumulate(out, out + size, 0.));
}

static void multiply(handler &h, const float *in, float *out) {
    const local_accessor<float, 2> left({tile, tile}, h), right({tile, tile}, h);
    h.parallel_for(nd_range<2>({side, side}, {tile, tile}), [=](nd_item<2> it) {
        const size_t y = it.get_local_id(0), x = it.get_local_id(1);
        float sum = 0;
        for (size_t start = 0; start < side; start += tile) {
            left[y][x] = in[it.get_global_id(0) * side + start + x];
            right[y][x] = in[(start + y) * side + it.get_global_id(1)];
            group_barrier(it.get_group());
            for (size_t k = 0; k < tile; ++k)
                sum += left[y][k] * right[k][x];
            group_barrier(it.get_group());
        }
        out[it.get_global_linear_id()] = sum;
    });
}

int main(int argc, char **) {
    queue q;
    float *in = malloc_shared<float>(count, q), *out = malloc_shared<float>(count, q);
    const auto set_one = [&] { q.single_task([=] { *out = 1; }).wait(); };
    set_one();
    if (argc > 1)
        return *out == 1 ? 0 : 1;
    for (size_t i = 0; i < count; ++i)
        in[i] = static_cast<float>(i * 7 % 101) / 101;

    time_row("submit and wait", out, 1, set_one);
    time_row("tiled product", out, count,
             [&] { q.submit([&](handler &h) { multiply(h, in, out); }).wait(); });
    time_row("damped wave", out, count, [&] {
        q.parallel_for(count, [=](id<1> i) {
             out[i] = sycl::exp(-in[i]) * sycl::sin(3 * in[i]);
         }).wait();
    });
    time_row("reduction", out, 1, [&] {
        const auto total = reduction(out, plus<>(), property::reduction::initialize_to_identity());
        q.parallel_for(range(count), total, [=](id<1> i, auto &sum) {
             sum += in[i] * in[i];
         }).wait();
    });
}
