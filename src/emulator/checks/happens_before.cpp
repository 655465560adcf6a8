#include "emulator/checks/happens_before.h"

#include "support/arithmetic.h"

#include <algorithm>
#include <bit>
#include <span>

namespace pinion::emulator {

HappensBefore::HappensBefore(size_t group_size, size_t sub_group_size)
    : sub_group_size_(sub_group_size), stride_(std::bit_ceil(group_size)),
      sub_group_fenced_(divide_up(group_size, sub_group_size)), items_(group_size) {}

void HappensBefore::begin_group() {
    group_starts_.push_back(base_ += stride_);
    fenced_ = {base_, base_};
    plain_accesses_ = 0;
    std::ranges::fill(items_, Item{});
}

size_t HappensBefore::group_of(Stamp stamp) const {
    const auto after = std::ranges::upper_bound(group_starts_, stamp);
    return static_cast<size_t>(after - group_starts_.begin()) - 1;
}

// A barrier acquires what any of its work-items has seen. OpenCL 1.2 has no other way to say that.
void HappensBefore::share_acquired(size_t first, size_t count) {
    if (atomics_.empty())
        return;
    const auto items = std::span(items_).subspan(first, std::min(count, items_.size() - first));
    const Stamp latest = std::ranges::max(items, {}, &Item::seen).seen;
    for (Item &item : items)
        item.acquired = item.seen = latest;
}

void HappensBefore::barrier(unsigned spaces) {
    base_ += stride_;
    for (const Space space : {CheckPlan::local, CheckPlan::global})
        if (spaces & space)
            fenced_[space - 1] = base_;
    if (!releases_.empty())
        released_before_barrier_ = releases_.back().stamp - item_of(releases_.back().stamp);
    share_acquired(0, items_.size());
}

// The lanes of a sub-group run together, so the first to call this speaks for all.
void HappensBefore::sub_group_barrier(size_t item) {
    if (item % sub_group_size_ != 0)
        return;
    sub_group_fenced_[item / sub_group_size_] = base_ += stride_;
    share_acquired(item, sub_group_size_);
}

void HappensBefore::release(size_t item, bool spans_groups) {
    Item &own = items_[item];
    own.released = std::max(own.released, own.acquired);
    if (plain_accesses_ == 0 ||
        (own.released_accesses == plain_accesses_ &&
         own.released >= std::max(fenced_[0], fenced_[1]) && own.released_widely >= spans_groups))
        return;
    releases_.push_back({now(item), group_starts_.back(), fenced_,
                         sub_group_fenced_[item / sub_group_size_], spans_groups});
    own.released = base_;
    own.released_accesses = plain_accesses_;
    own.released_widely = spans_groups;
    base_ += stride_; // what the work-item does next is not released
}

void HappensBefore::fence(size_t item, unsigned ordering) {
    if (ordering & CheckPlan::Site::acquires)
        items_[item].acquired = items_[item].seen;
    if (ordering & CheckPlan::Site::releases)
        release(item, ordering & CheckPlan::Site::spans_groups);
}

void HappensBefore::atomic(size_t item, const void *address, unsigned ordering, bool has_written) {
    Item &own = items_[item];
    if (const auto known = atomics_.find(address); known != atomics_.end())
        own.seen = std::max(own.seen, known->second);
    fence(item, has_written ? ordering : ordering & CheckPlan::Site::acquires);
    if (has_written && own.released != 0) {
        Stamp &latest = atomics_[address];
        latest = std::max(latest, own.released);
    }
}

// A release covers its work-item's accesses, and those that a barrier has put before it.
bool HappensBefore::is_released(Stamp earlier, Stamp by, Space space) const {
    auto at = std::ranges::lower_bound(releases_, earlier - item_of(earlier), {}, &Release::stamp);
    for (; at != releases_.end() && at->stamp < by + stride_ && at->group_start <= earlier; ++at)
        if ((at->spans_groups || is_in_this_group(earlier)) &&
            (item_of(at->stamp) == item_of(earlier) || earlier < at->fenced[space - 1] ||
             (earlier < at->sub_group_fenced && are_lanes(earlier, at->stamp))))
            return true;
    return false;
}

} // namespace pinion::emulator
