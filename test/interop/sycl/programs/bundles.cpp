#include "cases.h"

using namespace sycl;

struct Filter {
    float weights[3];
    char taps;
    double bias;
};

constexpr specialization_id<int> factor(2);
constexpr specialization_id<bool> negates(false);
constexpr specialization_id<Filter> filter(Filter{{1, 2, 3}, 3, 0.5});

class Scale;
class Answer;

static void scale(handler &h, double *out) {
    h.single_task<Scale>([=](kernel_handler constants) {
        const Filter f = constants.get_specialization_constant<filter>();
        double sum = f.bias;
        for (int i = 0; i < f.taps; ++i)
            sum += f.weights[i] * constants.get_specialization_constant<factor>();
        *out = constants.get_specialization_constant<negates>() ? -sum : sum;
    });
}

CASE(constants_by_default_and_from_a_handler) {
    double *out = shared<double>(queue, 3);
    queue.submit([&](handler &h) { scale(h, out); });
    for (const int i : {1, 2})
        queue.submit([&](handler &h) {
            h.set_specialization_constant<factor>(10 * i);
            h.set_specialization_constant<negates>(true);
            h.set_specialization_constant<filter>({{4, 5, 6}, 2, 0.25});
            scale(h, out + i);
        });
    queue.wait();
    CHECK(out[0] == 12.5 && out[1] == -90.25 && out[2] == -180.25);
}

CASE(a_bundle_is_built_or_compiled_and_linked) {
    auto input =
        get_kernel_bundle<bundle_state::input>(queue.get_context(), {get_kernel_id<Scale>()});
    CHECK(input.native_specialization_constant());
    input.set_specialization_constant<factor>(7);
    for (const auto &bundle : {build(input), link(compile(input))}) {
        double *out = shared<double>(queue);
        queue
            .submit([&](handler &h) {
                h.use_kernel_bundle(bundle);
                scale(h, out);
            })
            .wait();
        CHECK(*out == 42.5);
    }
}

CASE(a_kernel_answers_queries) {
    namespace specific = info::kernel_device_specific;
    int *out = shared<int>(queue);
    queue
        .parallel_for<Answer>(nd_range<1>(8, 8),
                              [=](nd_item<1> it) [[sycl::reqd_work_group_size(8)]] {
                                  *out = it.get_sub_group().get_max_local_range()[0];
                              })
        .wait();
    const device gpu = queue.get_device();
    const kernel k =
        get_kernel_bundle<bundle_state::executable>(queue.get_context(), {get_kernel_id<Answer>()})
            .get_kernel(get_kernel_id<Answer>());
    CHECK(k.get_context() == queue.get_context());
    CHECK(k.get_info<specific::work_group_size>(gpu) >= 8);
    CHECK(k.get_info<specific::compile_work_group_size>(gpu).size() == 8);
    CHECK(k.get_info<specific::preferred_work_group_size_multiple>(gpu) >= 1);
    CHECK(k.get_info<specific::private_mem_size>(gpu) < 1 << 20);
    CHECK(k.get_info<specific::max_num_sub_groups>(gpu) >= 1);
    CHECK(k.get_info<specific::compile_sub_group_size>(gpu) == 0);
    CHECK(k.get_info<specific::max_sub_group_size>(gpu) >= *out);
}
