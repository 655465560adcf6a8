#include "cases.h"

#include <cassert>

using namespace sycl;

CASE(a_stream) {
    queue
        .submit([&](handler &h) {
            stream out(1024, 256, h);
            h.parallel_for(nd_range<1>(4, 2), [=](nd_item<1> it) {
                if (it.get_global_id(0) == 3)
                    out << "stream " << it.get_global_id() << ' ' << -12 << ' ' << 2.5F << ' '
                        << hex << 255 << dec << ' ' << int2(1, 2) << ' ' << true << endl;
            });
        })
        .wait();
}

CASE(formatted) {
    queue
        .single_task([] {
            ext::oneapi::experimental::printf("printf %d %s %.2f %lu %c\n", -7, "text", 1.5F,
                                              1UL << 40, 'x');
        })
        .wait();
}

// It ends the process if the variable is set.
CASE(an_assertion) {
    const size_t limit = std::getenv("FAIL_THE_ASSERTION") ? 5 : 6;
    queue.parallel_for(6, [=](id<1> i) { assert(i[0] < limit); }).wait();
}
