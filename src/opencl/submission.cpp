#include "opencl/submission.h"

#include "core/memory/split_transfer.h"
#include "core/scheduling/graph.h"
#include "opencl/function.h"
#include "opencl/memory.h"
#include "support/overloaded.h"

#include <bit>

namespace pinion::opencl {
namespace {

using core::Copy;
using core::Place;
using core::Size3;

constexpr cl_bool no_wait = CL_FALSE;

// The driver's object for a place, and the place's first byte in it.
cl_mem mem_of(const Place &place) {
    return place.is_image() ? reinterpret_cast<cl_mem>(place.mem->native())
                            : static_cast<Buffer &>(*place.mem).root_mem();
}

size_t offset_of(const Place &place) {
    return static_cast<Buffer &>(*place.mem).origin() + place.offset();
}

// From bytes to the pixels of the image at `place`.
Size3 in_pixels(const Place &place, Size3 bytes) {
    bytes[0] /= static_cast<core::Image &>(*place.mem).layout().pixel_size;
    return bytes;
}

} // namespace

// `enqueue` takes the three arguments that end every clEnqueue call.
template <class Enqueue>
void Submission::enqueue_with(Enqueue enqueue) {
    cl_event event = nullptr;
    enqueue(static_cast<cl_uint>(waits_.size()), waits_.empty() ? nullptr : waits_.data(),
            wants_events_ ? &event : nullptr);
    has_begun_ = true;
    waits_ = {};
    if (!first_event.get())
        first_event = std::move(last_event);
    last_event = OwnedEvent(event);
    if (needs_barriers_)
        cl.clEnqueueBarrierWithWaitList(queue_, 0U, nullptr, nullptr);
}

template <class Function, class... Args>
void Submission::enqueue(const Call<Function> &call, Args... arguments) {
    enqueue_with([&](auto... ordering) { call(queue_, arguments..., ordering...); });
}

void Submission::add(const core::Operation &operation) {
    std::visit(
        Overloaded{
            [&](const core::Launch &what) { launch(*what.function, what.grid, what.arguments); },
            [&](const core::Copy &what) { copy(what); },
            [&](const core::Fill &what) { fill(what); },
            [&](const core::Map &what) { map(what); },
            [&](const core::Unmap &what) { unmap(what); },
            [&](const core::NativeCommand &what) { run_native(what); },
            [&](const core::Replay &what) {
                for (const std::shared_ptr<const core::Node> &node : what.graph->nodes())
                    add(node->operation);
            },
            [](const core::Marker &) {},
            [](const core::Hint &) {},
        },
        operation);
    // An operation that made no call still needs a marker, to carry its event and its wait list.
    if (!has_begun_ && (wants_events_ || !waits_.empty()))
        enqueue(cl.clEnqueueMarkerWithWaitList);
}

void Submission::launch(core::Function &function, const core::Grid &grid,
                        const core::Arguments &arguments) {
    static_cast<Function &>(function).with_arguments(arguments, [&](cl_kernel kernel) {
        enqueue(cl.clEnqueueNDRangeKernel, kernel, grid.dimensions,
                grid.has_offset() ? grid.offset.data() : nullptr, grid.global.data(),
                grid.has_local_size() ? grid.local.data() : nullptr);
    });
}

void Submission::copy(const Copy &copy) {
    const auto &[source, target, extent] = copy;
    if (source.is_image() || target.is_image())
        return copy_pixels(copy);
    if (is_contiguous(source, extent) && is_contiguous(target, extent))
        return copy_bytes(source, target, core::volume(extent));

    // USM has no call for a box. Within one buffer, that call takes only boxes of equal pitches,
    // and may see an overlap where they merely interleave.
    if (source.mem ? target.mem && mem_of(source) == mem_of(target) : !target.mem)
        return core::for_each_row(extent, [&](const Size3 &corner) {
            copy_bytes(advanced(source, corner), advanced(target, corner), copy.extent[0]);
        });
    if (source.slice_pitch % source.row_pitch == 0 && target.slice_pitch % target.row_pitch == 0)
        return copy_box(copy);
    for (size_t z = 0; z < extent[2]; ++z)
        copy_box(
            {advanced(source, {0, 0, z}), advanced(target, {0, 0, z}), {extent[0], extent[1], 1}});
}

void Submission::copy_bytes(const Place &source, const Place &target, size_t size) {
    if (source.mem && target.mem) {
        enqueue(cl.clEnqueueCopyBuffer, mem_of(source), mem_of(target), offset_of(source),
                offset_of(target), size);
    } else if (source.mem) {
        enqueue(cl.clEnqueueReadBuffer, mem_of(source), no_wait, offset_of(source), size,
                target.address());
    } else if (target.mem) {
        enqueue(cl.clEnqueueWriteBuffer, mem_of(target), no_wait, offset_of(target), size,
                source.address());
    } else {
        usm_.require();
        enqueue(usm_.copy(), no_wait, target.address(), source.address(), size);
    }
}

void Submission::copy_box(const Copy &copy) {
    const auto &[source, target, extent] = copy;
    const auto origin = [](const Place &place) { return Size3{place.mem ? offset_of(place) : 0}; };
    const auto slice_pitch = [&](const Place &place) {
        return copy.extent[2] == 1 ? 0 : place.slice_pitch;
    };
    const auto with_pitches = [&](const Place &a, const Place &b, auto call) {
        call(origin(a).data(), origin(b).data(), copy.extent.data(), a.row_pitch, slice_pitch(a),
             b.row_pitch, slice_pitch(b));
    };
    if (source.mem && target.mem)
        with_pitches(source, target, [&](auto... box) {
            enqueue(cl.clEnqueueCopyBufferRect, mem_of(copy.source), mem_of(copy.target), box...);
        });
    else if (source.mem)
        with_pitches(source, target, [&](auto... box) {
            enqueue(cl.clEnqueueReadBufferRect, mem_of(copy.source), no_wait, box...,
                    copy.target.address());
        });
    else
        with_pitches(target, source, [&](auto... box) {
            enqueue(cl.clEnqueueWriteBufferRect, mem_of(copy.target), no_wait, box...,
                    copy.source.address());
        });
}

void Submission::copy_pixels(const Copy &copy) {
    const auto &[source, target, extent] = copy;
    const Place &image = source.is_image() ? source : target;
    const Place &other = source.is_image() ? target : source;
    const Size3 region = in_pixels(image, extent);
    const Size3 origin = in_pixels(image, image.origin);
    const core::ImageLayout &layout = static_cast<core::Image &>(*image.mem).layout();
    const size_t slice_pitch =
        layout.client_slice_pitch(other.row_pitch, extent[2] == 1 ? 0 : other.slice_pitch);
    if (other.is_image())
        enqueue(cl.clEnqueueCopyImage, mem_of(source), mem_of(target), origin.data(),
                in_pixels(target, target.origin).data(), region.data());
    else if (other.mem && source.is_image()) // the checks leave a buffer's side tightly packed
        enqueue(cl.clEnqueueCopyImageToBuffer, mem_of(image), mem_of(other), origin.data(),
                region.data(), offset_of(other));
    else if (other.mem)
        enqueue(cl.clEnqueueCopyBufferToImage, mem_of(other), mem_of(image), offset_of(other),
                origin.data(), region.data());
    else if (source.is_image())
        enqueue(cl.clEnqueueReadImage, mem_of(image), no_wait, origin.data(), region.data(),
                other.row_pitch, slice_pitch, other.address());
    else
        enqueue(cl.clEnqueueWriteImage, mem_of(image), no_wait, origin.data(), region.data(),
                other.row_pitch, slice_pitch, other.address());
}

void Submission::fill(const core::Fill &fill) {
    const Place &target = fill.target;
    if (target.is_image())
        return enqueue(cl.clEnqueueFillImage, mem_of(target), fill.color.data(),
                       in_pixels(target, target.origin).data(),
                       in_pixels(target, fill.extent).data());

    // The driver's patterns are powers of two, and start at multiples of their size.
    const size_t size = fill.pattern_size;
    const size_t start =
        target.mem ? offset_of(target) : reinterpret_cast<uintptr_t>(target.address());
    if (!std::has_single_bit(size) || start % size != 0 || target.row_pitch % size != 0)
        return core::fill_by_copying(fill, fill.extent, [&](const Copy &step) { copy(step); });
    if (target.mem)
        return enqueue(cl.clEnqueueFillBuffer, mem_of(target), fill.pattern.data(), size, start,
                       fill.extent[0]);
    usm_.require();
    const Size3 extent =
        is_contiguous(target, fill.extent) ? Size3{core::volume(fill.extent), 1, 1} : fill.extent;
    core::for_each_row(extent, [&](const Size3 &corner) {
        enqueue(usm_.fill(), advanced(target, corner).address(), fill.pattern.data(), size,
                extent[0]);
    });
}

// An image is always mapped by copying, since its pitches are settled before the driver is asked.
void Submission::map(const core::Map &map) {
    core::Mapping &mapping = *map.mapping;
    const auto map_in_driver = [&] {
        void *pointer = nullptr;
        enqueue_with([&](auto... ordering) {
            pointer =
                cl.clEnqueueMapBuffer.make(queue_, mem_of(map.in_mem()), no_wait, mapping.flags,
                                           mapping.origin[0], mapping.extent[0], ordering...);
        });
        return pointer;
    };
    if (!map.mem->is_image() && mapping.place_with(map_in_driver))
        return;
    if (mapping.reads())
        copy({map.in_mem(), map.on_host(), mapping.extent});
    mapping.state = core::Mapping::State::copied;
}

void Submission::unmap(const core::Unmap &unmap) {
    core::Mapping &mapping = *unmap.mapping;
    if (mapping.state == core::Mapping::State::mapped_by_driver)
        enqueue(cl.clEnqueueUnmapMemObject, mem_of(unmap.in_mem()), mapping.pointer());
    else if (mapping.state == core::Mapping::State::copied && mapping.writes())
        copy({unmap.on_host(), unmap.in_mem(), mapping.extent});
}

void Submission::run_native(const core::NativeCommand &command) {
    enqueue(cl.clEnqueueMarkerWithWaitList);
    command.run(reinterpret_cast<pi_native_handle>(queue_));
    enqueue(cl.clEnqueueMarkerWithWaitList);
}

} // namespace pinion::opencl
