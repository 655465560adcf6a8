#include "runtime/memory/tiling.h"

#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace pinion::runtime {
namespace {

// Whether a tile of some size fits the device's image sizes, largest allocation and free memory.
class Limits {
public:
    Limits(const pinion_picture &picture, const pinion_device_info &device, uint64_t available)
        : picture_(picture), device_(device), available_(available) {
        if (picture.width == 0 || picture.height == 0 || picture.pixel_size == 0)
            fail(PI_ERROR_INVALID_VALUE, "a picture of {}x{} pixels of {} bytes is empty",
                 picture.width, picture.height, picture.pixel_size);
        if (!(picture.factor >= 0) || std::isinf(picture.factor))
            fail(PI_ERROR_INVALID_VALUE, "factor is {}, but must be a number from 0 up",
                 picture.factor);
    }

    bool allow(size_t width, size_t height) const {
        return is_addressable(width, height) &&
               image_bytes(width, height) <= device_.max_allocation &&
               job_bytes(width, height) <= available_;
    }

    void require(const char *what, size_t width, size_t height) const {
        if (allow(width, height))
            return;
        fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, "{} of {}x{} does not fit on {}: {}", what,
             width, height, device_.id,
             !is_addressable(width, height)
                 ? format("its images have at most {}x{}", device_.max_image_width,
                          device_.max_image_height)
             : image_bytes(width, height) > device_.max_allocation
                 ? format("an image takes {} bytes, and its largest allocation is {}",
                          image_bytes(width, height), device_.max_allocation)
                 : format("the job takes {} bytes, and {} are available", job_bytes(width, height),
                          available_));
    }

private:
    // On a device with no images, the picture is in buffers.
    bool is_addressable(size_t width, size_t height) const {
        return !device_.has_images ||
               (width <= device_.max_image_width && height <= device_.max_image_height);
    }

    uint64_t image_bytes(size_t width, size_t height) const {
        return saturating_multiply(saturating_multiply(width, height), picture_.pixel_size);
    }

    // The product is a long double, which holds every 64-bit integer exactly.
    uint64_t job_bytes(size_t width, size_t height) const {
        const long double images = std::ceil(static_cast<long double>(image_bytes(width, height)) *
                                             (picture_.factor == 0 ? 1 : picture_.factor));
        return saturating_add(static_cast<uint64_t>(std::min<long double>(images, UINT64_MAX)),
                              picture_.overhead);
    }

    const pinion_picture &picture_;
    const pinion_device_info &device_;
    uint64_t available_;
};

// One axis of the picture. Each `count` is a tile's output length, in units of the alignment.
struct Side {
    size_t length, unit, margin;

    size_t units() const { return divide_up(length, unit); }
    size_t step(size_t count) const { return std::min(saturating_multiply(count, unit), length); }
    size_t input(size_t count) const {
        return std::min(saturating_add(step(count), saturating_multiply(margin, 2)), length);
    }
    size_t tiles(size_t count) const { return divide_up(units(), count); }
    /// The smallest count that needs no more tiles, so that the last tile is not a sliver.
    size_t evened(size_t count) const { return divide_up(units(), tiles(count)); }
};

// A binary search for the largest number from 1 to `limit` that `holds`. 1 must hold.
template <class Test>
size_t largest(size_t limit, Test holds) {
    size_t least = 1;
    while (least < limit) {
        const size_t middle = limit - (limit - least) / 2;
        if (holds(middle))
            least = middle;
        else
            limit = middle - 1;
    }
    return least;
}

} // namespace

void require_fit(const pinion_picture &picture, const pinion_device_info &device,
                 uint64_t available) {
    Limits(picture, device, available).require("a picture", picture.width, picture.height);
}

// Tiles start as the largest square that fits, which has the least overlap for its area. The
// columns are then made equally wide, and the memory which that saves makes the tiles taller.
pinion_tile_plan plan_tiles(const pinion_picture &picture, const pinion_device_info &device,
                            uint64_t available) {
    const Limits limits(picture, device, available);
    const size_t unit = std::max<size_t>(picture.alignment, 1);
    const Side x{picture.width, unit, round_up(picture.overlap, unit)};
    const Side y{picture.height, unit, x.margin};
    limits.require("even a tile", x.input(1), y.input(1));
    const auto fits = [&](size_t across, size_t down) {
        return limits.allow(x.input(across), y.input(down));
    };
    const size_t square =
        largest(std::max(x.units(), y.units()), [&](size_t n) { return fits(n, n); });
    const size_t across = x.evened(largest(x.units(), [&](size_t n) { return fits(n, square); }));
    const size_t down = y.evened(largest(y.units(), [&](size_t n) { return fits(across, n); }));
    const size_t count = saturating_multiply(x.tiles(across), y.tiles(down));
    if (count == SIZE_MAX)
        fail(PI_ERROR_INVALID_VALUE, "a picture of {}x{} has too many tiles to count", x.length,
             y.length);
    return {0,
            count,
            x.tiles(across),
            x.input(across),
            y.input(down),
            x.step(across),
            y.step(down),
            x.margin,
            x.length,
            y.length};
}

pinion_tile tile_of(const pinion_tile_plan &plan, size_t index) {
    if (index >= plan.count || plan.columns == 0)
        return {};
    const size_t x = index % plan.columns * plan.step_width;
    const size_t y = index / plan.columns * plan.step_height;
    const size_t width = std::min(plan.step_width, plan.width - x);
    const size_t height = std::min(plan.step_height, plan.height - y);
    const auto margin = [&](size_t room) { return std::min(plan.margin, room); };
    return {{x - margin(x), y - margin(y), margin(x) + width + margin(plan.width - x - width),
             margin(y) + height + margin(plan.height - y - height)},
            {x, y, width, height}};
}

} // namespace pinion::runtime
