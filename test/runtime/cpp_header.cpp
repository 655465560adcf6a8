// pinion.hpp, and the macros of the C headers in C++.
#include <pinion/pinion.hpp>

extern "C" {
#include "managed.h"
}

namespace {

constexpr const char *source = R"(
    typedef struct { int scale, add; } Line;
    kernel void shift(global int *x, int digit) { x[get_global_id(0)] = x[get_global_id(0)] * 10 + digit; }
    kernel void mixed(global uint *out, Line line, local int *part, global float4 *none, float f) {
        part[get_local_id(1)] = get_global_id(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(1) - 4] = part[1 - get_local_id(1)] * line.scale + line.add + !none + f;
    }
    kernel void nothing() {})";

struct Line {
    int scale, add;
};

using Ints = std::vector<int>;

// cmocka leaves a failed test by longjmp, so a test's objects go before its verdict is given.
void run_checked(void (*body)(const pinion::Device &, const pinion::Program &)) {
    use_devices(nullptr);
    char *failure = static_cast<char *>(scratch(1000));
    try {
        const pinion::Device opened(pinion_choice{sizeof(pinion_choice)}, devices);
        body(opened, opened.build(source));
        opened.wait();
    } catch (const std::exception &error) {
        snprintf(failure, 1000, "%s", error.what());
    }
    assert_string_equal(failure, "");
}

#define CPP_TEST(name)                                                    \
    void body_of_##name(const pinion::Device &, const pinion::Program &); \
    TEST(name) {                                                          \
        run_checked(body_of_##name);                                      \
    }                                                                     \
    void body_of_##name([[maybe_unused]] const pinion::Device &opened,    \
                        const pinion::Program &program)
#define EXPECT(...) ((__VA_ARGS__) ? void() : throw std::logic_error("false: " #__VA_ARGS__))
#define EXPECT_ERROR(cause, ...) \
    EXPECT(error_of([&] { __VA_ARGS__; }).find(cause) != std::string::npos)

template <class Call>
std::string error_of(Call call) {
    try {
        call();
    } catch (const pinion::Error &error) {
        return error.what();
    }
    return "";
}

CPP_TEST(a_cpp_launch_takes_buffers_structs_local_memory_and_null) {
    const pinion::Buffer<unsigned> out(opened, 4);
    program.kernel("mixed")(pinion::Grid(1, 4).local(1, 2).offset(0, 4), out, Line{100, 20},
                            pinion::Local<int>(2), nullptr, 2.0F);
    program.kernel("nothing")(1);
    EXPECT(out.read() == std::vector<unsigned>{523, 423, 723, 623});
}

CPP_TEST(cpp_buffers_are_viewed_filled_and_copied) {
    const size_t first = std::max<size_t>(opened.info().view_alignment / sizeof(int), 1);
    const pinion::Buffer<int> tail = pinion::Buffer<int>(opened, first + 4).view(first);
    tail.write({1, 2, 3, 4});
    tail.view(3).fill(7);
    tail.view(0, 1).copy_from(pinion::Buffer<int>(opened, {9}));
    program.kernel("shift")(2, tail, 5);
    EXPECT(tail.read() == Ints{95, 25, 3, 7});
}

CPP_TEST(cpp_queues_events_and_graphs_keep_their_order) {
    const pinion::Kernel shift = program.kernel("shift");
    const pinion::Buffer<int> x(opened, 1), y(opened, 2);
    const pinion::Graph graph = opened.record([&] { shift(1, x, 9); });
    graph.update(0, shift, 1, x, 3);
    const pinion::Queue main = pinion::Queue::main(opened), other(opened, true);
    const pinion::Pinned<int> given(opened, 1);
    given[0] = 1;
    Ints out(2);
    const pinion::Event written = other.write(x, given), filled = main.fill(y, 7);
    const pinion::Event launched = main.after(written, pinion::Event()).launch(shift, 1, x, 2);
    other.after(launched, filled).replay(graph);
    const pinion::Event read = main.after(other.copy(y.view(1), x)).read(y, out);
    EXPECT(read.wait_for(std::chrono::minutes(1)) && out == Ints{7, 123});
    EXPECT(launched.duration().count() > 0 && graph.size() == 1);
}

CPP_TEST(cpp_failures_are_exceptions_that_name_their_cause) {
    const pinion::Kernel shift = program.kernel("shift");
    const pinion::Buffer<int> x(opened, {1, 2});
    EXPECT_ERROR("second", opened.build("kernel void k() { first; second; }"));
    EXPECT_ERROR("no kernel 'gone'", program.kernel("gone"));
    EXPECT_ERROR("argument 1 of kernel 'shift' takes int, not float", shift(1, x, 1.0F));
    EXPECT_ERROR("takes int, not double", shift(1, pinion::Buffer<double>(opened, 1), 1));
    EXPECT_ERROR("takes 2 arguments, not 3", shift(1, x, 1, 1));
    EXPECT_ERROR("1 elements for a buffer of 2", x.write({1}));
    EXPECT_ERROR("no part", x.view(1, 2));
    EXPECT_ERROR("larger than any memory", pinion::Buffer<int>(opened, SIZE_MAX / 4 + 2));
    EXPECT_ERROR("only an asynchronous", opened.record([&] { x.read(); }));
    shift(2, x, 0); // the recording has ended with its exception
    EXPECT(x.read() == Ints{10, 20});
}

CPP_TEST(the_c_macros_work_in_cpp_and_evaluate_their_arguments_once) {
    const pinion::Buffer<int> x(opened, {1, 2});
    int calls = 0;
    const auto counted = [&](int value) { return ++calls, value; };
    const pi_result result =
        pinion_run(program.get(), "shift", PINION_GRID(counted(2)),
                   PINION_ARGUMENTS(PINION_MEMORY_AT(x.get(), 0), PINION_VALUE(counted(4))));
    EXPECT(result == PI_SUCCESS && x.read() == Ints{14, 24} && calls == 2);
}

} // namespace
