// Breaking a transfer into simpler ones, for a driver that cannot do it whole.
#pragma once

#include "plugin/operation.h"

namespace pinion::plugin {

/// The same place, moved on by some bytes, rows and slices.
inline Place advanced(Place place, const Size3 &step) {
    for (size_t d = 0; d < 3; ++d)
        place.origin[d] += step[d];
    return place;
}

/// Whether a box has no gaps between its rows and slices.
inline bool is_contiguous(const Place &place, const Size3 &extent) {
    return (extent[1] == 1 || place.row_pitch == extent[0]) &&
           (extent[2] == 1 || place.slice_pitch == extent[0] * extent[1]);
}

/// Calls `visit` with the corner of each row of a box.
template <class Visit>
void for_each_row(const Size3 &extent, Visit visit) {
    for (size_t z = 0; z < extent[2]; ++z)
        for (size_t y = 0; y < extent[1]; ++y)
            visit(Size3{0, y, z});
}

/// Calls `copy` with linear copies that, done in order, make the fill: the pattern goes in once
/// from the operation itself, then doubles along the first row, which is copied to the others.
template <class DoCopy>
void fill_by_copying(const Fill &fill, DoCopy copy) {
    const size_t width = fill.extent[0];
    const Place pattern{{}, const_cast<std::byte *>(fill.pattern.data())};
    copy(Copy{pattern, fill.target, {fill.pattern_size, 1, 1}});
    for (size_t done = fill.pattern_size; done < width; done *= 2)
        copy(Copy{fill.target,
                  advanced(fill.target, {done, 0, 0}),
                  {std::min(done, width - done), 1, 1}});
    for_each_row(fill.extent, [&](const Size3 &corner) {
        if (corner != Size3{})
            copy(Copy{fill.target, advanced(fill.target, corner), {width, 1, 1}});
    });
}

} // namespace pinion::plugin
