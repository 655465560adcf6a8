// Runs the examples of docs/cpp.md that go on from its first, and checks what the page says of
// them.
#include <pinion/pinion.hpp>

#include <cassert>

int main() {
    const pinion::Device device;
    const pinion::Program program = device.build(
        "kernel void scale(global float *x, float factor) { x[get_global_id(0)] *= factor; }");
    const pinion::Kernel scale = program.kernel("scale");
    const pinion::Buffer<float> x(device, {10, 20, 30, 40});
#include "block2.cpp"
    assert((x.read() == std::vector<float>{10, 20, 15, 20}));
#include "block3.cpp"
    assert(last == std::vector<float>{7});
#include "block4.cpp"
    assert(host[3] == 6 && time.count() > 0);
#include "block5.cpp"
#include "block6.cpp"
    assert(x.read()[3] == 6 * 8 * 2 / 4);
}
