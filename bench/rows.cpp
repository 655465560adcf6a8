#include "rows.h"

namespace bench {
namespace {

constexpr size_t count = 1 << 22;
constexpr size_t group = 256;
constexpr int order = 512;
constexpr size_t stream_length = 1000;

enum Buffer : uint8_t { a, b, output };

void launch_and_wait(Runner &runner, std::vector<size_t> global, std::vector<size_t> local) {
    runner.launch(static_cast<unsigned>(global.size()), global.data(),
                  local.empty() ? nullptr : local.data());
    runner.finish();
}

constexpr size_t one = 1;

void use_empty(Runner &runner) {
    runner.use_kernel("empty", {output});
}

} // namespace

Row stream_row() {
    return {"empty launch in a stream", use_empty,
            [](Runner &r) {
                for (size_t i = 0; i < stream_length; ++i)
                    r.launch(1, &one, &one);
                r.finish();
            },
            stream_length};
}

Row large_stream_row() {
    return {"vector add in a stream", [](Runner &r) { r.use_kernel("vector_add", {a, b, output}); },
            [](Runner &r) {
                for (size_t i = 0; i < stream_length; ++i)
                    r.launch(1, &count, &group);
                r.finish();
            },
            stream_length};
}

std::vector<float> output_of(Runner &runner) {
    std::vector<float> values(count);
    runner.read(output, values.data(), count * sizeof(float));
    return values;
}

std::vector<Row> kernel_rows() {
    return {
        {"vector add", [](Runner &r) { r.use_kernel("vector_add", {a, b, output}); },
         [](Runner &r) { launch_and_wait(r, {count}, {}); }},
        {"reduction",
         [](Runner &r) {
             r.use_kernel("reduce", {a, output});
             r.set_argument(2, group * sizeof(float), nullptr);
         },
         [](Runner &r) { launch_and_wait(r, {count}, {group}); }},
        {"matrix product",
         [](Runner &r) {
             r.use_kernel("matrix_product", {a, b, output});
             r.set_argument(3, sizeof order, &order);
         },
         [](Runner &r) { launch_and_wait(r, {order, order}, {16, 16}); }},
    };
}

std::vector<Row> call_rows() {
    const auto copy_and_wait = [](size_t size) {
        return [size](Runner &r) {
            r.copy(a, output, size);
            r.finish();
        };
    };
    return {
        {"empty launch and wait", use_empty,
         [](Runner &r) {
             r.launch(1, &one, &one);
             r.finish();
         }},
        stream_row(),
        {"copy 4 KiB and wait", use_empty, copy_and_wait(4096)},
        {"copy 16 MiB and wait", use_empty, copy_and_wait(count * sizeof(float))},
    };
}

void add_buffers(Runner &runner) {
    for (const size_t modulus : {13, 11, 1}) {
        std::vector<float> values(count);
        for (size_t i = 0; i < count; ++i)
            values[i] = static_cast<float>(i * 7 % modulus);
        runner.add_buffer(values);
    }
}

} // namespace bench
