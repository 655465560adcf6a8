#include "workloads.h"

#include <bit>
#include <numeric>
#include <random>

namespace bench {

void Workload::prepare(CpuRunner &runner) const {
    runner.add_buffer(std::vector<float>(output_size));
    for (const std::vector<float> &input : inputs)
        image_width != 0 ? runner.add_image(input, image_width) : runner.add_buffer(input);
    std::vector<size_t> buffers(1 + inputs.size());
    std::iota(buffers.begin(), buffers.end(), 0);
    runner.use_kernel(name.c_str(), buffers);
    auto index = static_cast<unsigned>(buffers.size());
    for (const auto &value : values) {
        if (const auto *room = std::get_if<LocalBytes>(&value))
            runner.set_argument(index++, room->size, nullptr);
        else
            std::visit([&](auto number) { runner.set_argument(index++, sizeof number, &number); },
                       value);
    }
}

void Workload::run(Runner &runner) const {
    runner.launch(static_cast<unsigned>(global.size()), global.data(),
                  local.empty() ? nullptr : local.data());
    runner.finish();
}

std::vector<Workload> workloads() {
    std::mt19937 random(1);
    const auto reals = [&](size_t count) {
        std::vector<float> values(count);
        for (float &value : values)
            value = static_cast<float>(random() % 4096) / 4096;
        return values;
    };
    constexpr int side = 1024, million = side * side, rows = 1 << 16;
    // Ints travel as the floats with their bits.
    std::vector<float> starts{0}, columns;
    for (unsigned row = 0; row < rows; ++row) {
        for (size_t left = 4 + random() % 24; left != 0; --left)
            columns.push_back(
                std::bit_cast<float>(static_cast<unsigned>(row + random() % 2000) % rows));
        starts.push_back(std::bit_cast<float>(static_cast<unsigned>(columns.size())));
    }
    const LocalBytes floats{256 * sizeof(float)};
    return {
        {"saxpy",
         4 * million,
         {reals(4 * million), reals(4 * million)},
         {2.F, 4 * million},
         {4 * million}},
        {"blend", million, {reals(million), reals(million)}, {0.3F}, {million / 4}},
        {"stencil", million, {reals(million)}, {side, side}, {side, side}, {16, 16}},
        {"convolution", million, {reals(million), reals(25)}, {side, side, 2}, {side, side}},
        {"sobel", million, {reals(million)}, {2 * side, 2 * side}, {4 * million}},
        {"image_filter", million, {reals(million)}, {2}, {512, 512}, {8, 8}, 512},
        {"plain_product", 384 * 384, {reals(384 * 384), reals(384 * 384)}, {384}, {384, 384}},
        {"tiled_product",
         512 * 512,
         {reals(512 * 512), reals(512 * 512)},
         {512},
         {512, 512},
         {16, 16}},
        {"matrix_vector", 2048, {reals(2048 * 2000), reals(2000)}, {2000}, {2048}},
        {"sparse_product", rows, {starts, columns, reals(columns.size()), reals(rows)}, {}, {rows}},
        {"transpose", million, {reals(million)}, {side}, {side, side}, {16, 16}},
        {"reduction", million / 256, {reals(million)}, {floats}, {million}, {256}},
        {"scan", million, {reals(million)}, {floats}, {million}, {256}},
        {"bitonic_sort", rows, {reals(rows)}, {floats}, {rows}, {256}},
        {"histogram", 64 * 256, {reals(million)}, {million}, {64 * 256}, {256}},
        {"black_scholes", million, {reals(million), reals(million)}, {0.02F, 0.3F}, {million}},
        {"waves", rows, {reals(rows)}, {8}, {rows}},
        {"mandelbrot", 512 * 512, {}, {2.5F / 512, 256}, {512, 512}},
        {"n_body", 4 * 4096, {reals(4 * 4096)}, {4096}, {4096}, {64}},
        {"nearest_centre", rows, {reals(8 * rows), reals(8 * 32)}, {8, 32}, {rows}},
        {"monte_carlo", 16384, {}, {256}, {16384}},
        {"binary_search", rows, {starts, reals(rows)}, {rows}, {rows}},
    };
}

} // namespace bench
