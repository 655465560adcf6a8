// Breaking a transfer into simpler ones, for a driver that cannot do it whole.
#pragma once

#include "core/scheduling/operation.h"

namespace pinion::core {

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

/// Calls `copy` with copies that, done in order, repeat the first `width` bytes of a box all over
/// it. Each doubles what is there: along the row, then the rows, then the slices.
template <class DoCopy>
void replicate(const Place &box, size_t width, const Size3 &extent, DoCopy copy) {
    Size3 done{width, 1, 1};
    for (size_t d = 0; d < 3; ++d) {
        while (done[d] < extent[d]) {
            Size3 step{};
            Size3 part = done;
            step[d] = done[d];
            part[d] = std::min(done[d], extent[d] - done[d]);
            copy(Copy{box, advanced(box, step), part});
            done[d] += part[d];
        }
    }
}

/// Does a fill of `extent` with copies alone: one of the pattern into the box, and then
/// `replicate`.
template <class DoCopy>
void fill_by_copying(const Fill &fill, const Size3 &extent, DoCopy copy) {
    const Place pattern{{}, const_cast<std::byte *>(fill.pattern.data())};
    copy(Copy{pattern, fill.target, {fill.pattern_size, 1, 1}});
    replicate(fill.target, fill.pattern_size, extent, copy);
}

} // namespace pinion::core
