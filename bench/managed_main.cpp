// Times the device manager's own layer on the emulator: rings beside streaming by copy, and
// pinion_run beside the plugin's table.
#include "measure.h"
#include "support/error.h"

#include <pinion/pinion.h>

#include <array>
#include <cmath>

namespace bench {
namespace {

constexpr char source[] = {
#include "flow.cl.inc"
#include "streaming.cl.inc"
    0};

constexpr size_t directions = 9;
constexpr int cx[directions] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constexpr int cy[directions] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr float omega = 1.2F;
constexpr float force = 1e-6F;

void check(pi_result result) {
    if (result != PI_SUCCESS)
        pinion::fail(result, "{}", pinion_last_error());
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

template <class T, class Create, class... Args>
Owned<T> made(void (*release)(T *), Create create, Args... arguments) {
    T *handle = nullptr;
    check(create(arguments..., &handle));
    return {handle, release};
}

// A closed box of fluid, which a force pushes against its wall.
class Box {
public:
    Box(pinion_device *device, size_t side)
        : device_(device), side_(side), cells_(side * side),
          program_(made(pinion_program_release, pinion_build, device, source, "")),
          solid_(allocate(walls())) {}
    virtual ~Box() = default;

    void run(size_t steps) {
        for (size_t i = 0; i < steps; ++i)
            step();
        check(pinion_wait(device_, PINION_FOREVER));
    }
    /// The population at rest, which does not move, of the cell beside a corner.
    virtual float sample() = 0;

protected:
    virtual void step() = 0;

    template <class T>
    Owned<pinion_memory> allocate(const std::vector<T> &contents) const {
        return made(pinion_memory_release, pinion_allocate, device_, contents.size() * sizeof(T),
                    contents.data());
    }
    void launch(const char *kernel, const std::vector<pinion_launch_argument> &arguments) const {
        const pinion_grid grid{sizeof grid, {cells_}};
        check(pinion_run(program_.get(), kernel, &grid, arguments.size(), arguments.data()));
    }

    pinion_device *device_;
    size_t side_;
    size_t cells_;
    Owned<pinion_program> program_;
    Owned<pinion_memory> solid_;

private:
    std::vector<uint8_t> walls() const {
        std::vector<uint8_t> solid(cells_, 1);
        for (size_t y = 1; y + 1 < side_; ++y)
            std::fill_n(&solid[y * side_ + 1], side_ - 2, 0);
        return solid;
    }
};

class RingBox final : public Box {
public:
    RingBox(pinion_device *device, size_t side, bool copies) : Box(device, side) {
        const pinion_ring_options options{.size = sizeof options, .always_copies = copies};
        for (size_t q = 0; q < directions; ++q) {
            rings_.push_back(made(pinion_ring_release, pinion_ring_create, device, cells_,
                                  sizeof(float), &options));
            arguments_.push_back(PINION_RING(rings_.back().get()));
        }
        arguments_.insert(arguments_.end(),
                          {PINION_MEMORY(solid_.get()), PINION_VALUE(omega), PINION_VALUE(force)});
    }

    float sample() override {
        void *mirror = nullptr;
        check(pinion_ring_download(rings_[0].get()));
        check(pinion_ring_get_mirror(rings_[0].get(), &mirror));
        return static_cast<float *>(mirror)[side_ + 1];
    }

private:
    void step() override {
        launch("collide", arguments_);
        for (size_t q = 0; q < directions; ++q)
            check(pinion_ring_rotate(rings_[q].get(), cy[q] * static_cast<int64_t>(side_) + cx[q]));
    }

    std::vector<Owned<pinion_ring>> rings_;
    std::vector<pinion_launch_argument> arguments_;
};

class TwoLatticeBox final : public Box {
public:
    TwoLatticeBox(pinion_device *device, size_t side)
        : Box(device, side), stride_(cells_ + 2 * side + 2),
          from_(allocate(std::vector<float>(directions * stride_))),
          to_(allocate(std::vector<float>(directions * stride_))) {}

    float sample() override {
        float value = 0;
        const pinion_part part{sizeof part, {2 * (side_ + 1) * sizeof value}, {sizeof value}};
        check(pinion_read_part(from_.get(), &value, &part));
        return value;
    }

private:
    void step() override {
        launch("pull_and_collide",
               {PINION_MEMORY(from_.get()), PINION_MEMORY(to_.get()), PINION_MEMORY(solid_.get()),
                PINION_VALUE(omega), PINION_VALUE(force), PINION_VALUE(side_),
                PINION_VALUE(stride_)});
        std::swap(from_, to_);
    }

    size_t stride_;
    Owned<pinion_memory> from_;
    Owned<pinion_memory> to_;
};

void compare_boxes(const std::string &name, Box &&ours, Box &&peer) {
    constexpr size_t steps = 8;
    const std::array sides{&ours, &peer};
    for (Box *box : sides)
        box->run(steps);
    if (!(std::abs(ours.sample() / peer.sample() - 1) < 1e-4))
        pinion::fail(PI_ERROR_UNKNOWN, "{}: the sides gave {} and {}", name, ours.sample(),
                     peer.sample());
    measure_in_turn(name.c_str(), 51, [&](size_t side) {
        return time_burst([&] { sides[side]->run(steps); }) / steps;
    });
}

// Both sides set the arguments at every launch.
void compare_launches(pinion_device *device) {
    constexpr size_t launches = 1000;
    constexpr size_t one = 1;
    const auto program = made(pinion_program_release, pinion_build, device,
                              "kernel void empty(global int *x, int n) {}", "");
    const auto memory = made(pinion_memory_release, pinion_allocate, device, one, nullptr);
    const pi_function_table &pi = *pinion_device_get_info(device)->plugin->pi;
    pi_queue queue = pinion_device_get_queue(device);
    pi_mem buffer = pinion_memory_get_handle(memory.get());
    pi_kernel kernel = nullptr;
    check(pi.piKernelCreate(pinion_program_get_handle(program.get()), "empty", &kernel));
    const int n = 0;
    const pinion_grid grid{sizeof grid, {one}};
    const pinion_launch_argument arguments[] = {PINION_MEMORY(memory.get()), PINION_VALUE(n)};
    const auto launch = [&](size_t side) {
        if (side == 0)
            return check(pinion_run(program.get(), "empty", &grid, 2, arguments));
        check(pi.piextKernelSetArgMemObj(kernel, 0, nullptr, &buffer));
        check(pi.piKernelSetArg(kernel, 1, sizeof n, &n));
        check(pi.piEnqueueKernelLaunch(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr,
                                       nullptr));
    };
    measure_in_turn("pinion_run / the table", 201, [&](size_t side) {
        return time_burst([&] {
                   for (size_t i = 0; i < launches; ++i)
                       launch(side);
                   check(pinion_wait(device, PINION_FOREVER));
               }) /
               launches;
    });
    pi.piKernelRelease(kernel);
}

} // namespace
} // namespace bench

int main() try {
    using namespace bench;
    const auto device = made(pinion_close, pinion_open, "emulator");
    pinion_device *on = device.get();
    std::printf("\nours / peer, on %s\n", pinion_device_get_info(on)->name);
    print_heading();
    for (const size_t side : {300, 2000}) {
        compare_boxes(pinion::format("{}^2: rings / copied", side), RingBox(on, side, false),
                      RingBox(on, side, true));
        compare_boxes(pinion::format("{}^2: rings / 2 lattices", side), RingBox(on, side, false),
                      TwoLatticeBox(on, side));
    }
    compare_launches(on);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
