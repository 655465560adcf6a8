// The kernel for registered.cpp. Nothing calls this function.
#include <sycl/sycl.hpp>

#include <cmath>

struct Line {
    char start;
    double slope;
};
constexpr sycl::specialization_id<Line> line(Line{0, 1});
constexpr sycl::specialization_id<int> left_alone(100);

class Scale;

void submit(sycl::handler &handler, int unused, int *out) {
    handler.parallel_for<Scale>(
        sycl::nd_range<1>(32, 16),
        [unused, out](sycl::nd_item<1> item, sycl::kernel_handler constants) {
            (void)unused;
            const size_t i = item.get_global_id(0);
            const Line l = constants.get_specialization_constant<line>();
            const float doubled = std::scalbn(static_cast<float>(i), 1); // from a device library
            out[i] = static_cast<int>(l.start + l.slope * doubled) +
                     constants.get_specialization_constant<left_alone>();
        });
}
