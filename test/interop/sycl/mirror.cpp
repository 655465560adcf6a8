// The SYCL form of test/gpu/mirror.cu.
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

experimental::device_global<int,
                            decltype(experimental::properties(experimental::device_image_scope))>
    bias;

class Mirror;

int main() {
    sycl::queue queue;
    sycl::buffer<int> buffer(64);
    queue.submit([&](sycl::handler &handler) {
        const sycl::accessor out(buffer, handler);
        const sycl::local_accessor<int> shared(16, handler);
        handler.parallel_for<Mirror>(sycl::nd_range<1>(64, 16), [=](sycl::nd_item<1> item) {
            shared[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
            item.barrier();
            out[item.get_global_id(0)] = shared[15 - item.get_local_id(0)] + bias;
        });
    });
}
