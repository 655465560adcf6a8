// Which accesses of a launch are ordered, by barriers, fences and atomics.
//
// Groups run one after another, so one counter can stamp every access. It moves on by a whole
// group's worth at each point of synchronisation, and a stamp's low bits are the work-item.
//
// An acquire orders every access that had been released by the time of the release that it reads,
// through whichever atomic. That needs no vector clocks. It can hide a race, and never invents one.
#pragma once

#include "formats/check_plan.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace pinion::emulator {

class HappensBefore {
public:
    using Stamp = uint64_t; // never 0
    using Space = CheckPlan::Space;

    HappensBefore(size_t group_size, size_t sub_group_size);

    void begin_group();
    void barrier(unsigned spaces);
    void sub_group_barrier(size_t item);
    /// `ordering` has bits of Site::Ordering, here and below.
    void fence(size_t item, unsigned ordering);
    void atomic(size_t item, const void *address, unsigned ordering, bool has_written);
    /// A release is recorded only if there has been a plain access for it to order.
    void count_plain_access() { ++plain_accesses_; }

    Stamp now(size_t item) const { return base_ + item; }
    size_t item_of(Stamp stamp) const { return stamp & (stride_ - 1); }
    /// Counts the groups in the order that they began.
    size_t group_of(Stamp stamp) const;
    bool is_in_this_group(Stamp stamp) const { return stamp >= group_starts_.back(); }
    /// Whether a barrier of this group has come since.
    bool is_fenced(Stamp stamp, Space space) const { return stamp < fenced_[space - 1]; }

    /// Whether the earlier access happens before what the work-item does now.
    bool is_ordered(Stamp earlier, size_t item, Space space) const {
        if (is_in_this_group(earlier) &&
            (item_of(earlier) == item || is_fenced(earlier, space) ||
             (earlier < sub_group_fenced_[item / sub_group_size_] && are_lanes(earlier, item))))
            return true;
        const Stamp by = std::max(items_[item].acquired,
                                  is_in_this_group(earlier) ? released_before_barrier_ : 0);
        return earlier < by + stride_ && is_released(earlier, by, space);
    }

private:
    /// A time is the value of `base_` at a release, or 0.
    struct Item {
        Stamp seen = 0;     // the latest release that its atomics have read
        Stamp acquired = 0; // the same, as of its last acquire
        Stamp released = 0; // what its atomics pass on
        uint64_t released_accesses = 0;
        bool released_widely = false;
    };
    struct Release {
        Stamp stamp;
        Stamp group_start;
        std::array<Stamp, 2> fenced;
        Stamp sub_group_fenced;
        bool spans_groups;
    };

    bool are_lanes(Stamp a, Stamp b) const {
        return item_of(a) / sub_group_size_ == item_of(b) / sub_group_size_;
    }
    bool is_released(Stamp earlier, Stamp by, Space space) const;
    void release(size_t item, bool spans_groups);
    void share_acquired(size_t first, size_t count);

    const size_t sub_group_size_;
    const Stamp stride_;
    Stamp base_ = 0;
    uint64_t plain_accesses_ = 0; // in this group
    std::vector<Stamp> group_starts_;
    std::array<Stamp, 2> fenced_{}; // for each space, the first stamp since a barrier
    /// A barrier passes its group's releases on within the group, whatever its flags. DPC++'s
    /// reductions rely on that.
    Stamp released_before_barrier_ = 0;
    std::vector<Stamp> sub_group_fenced_;
    std::vector<Item> items_;
    std::vector<Release> releases_;
    std::unordered_map<const void *, Stamp> atomics_; // the latest release through each
};

} // namespace pinion::emulator
