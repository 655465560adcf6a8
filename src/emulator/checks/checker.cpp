#include "emulator/checks/checker.h"

#include <bit>

namespace pinion::emulator {
namespace {

constexpr unsigned both_spaces = CheckPlan::local | CheckPlan::global;

std::string action_of(CheckPlan::Site::Kind kind) {
    switch (kind) {
    case CheckPlan::Site::read: return "read";
    case CheckPlan::Site::atomic_read: return "atomic read";
    case CheckPlan::Site::atomic_write: return "atomic write";
    default: return "write";
    }
}

} // namespace

Checker::Checker(Context &context, const LaunchPlan &launch, const CheckedCode &code,
                 const pinion_argument *arguments, const Cancellation &cancellation)
    : CheckInterface{nullptr,
                     cancellation.through,
                     cancellation.sequence,
                     forward<&Checker::on_bad_access>,
                     forward<&Checker::on_undefined>,
                     forward<&Checker::on_assertion>,
                     forward<&Checker::on_find>,
                     forward<&Checker::on_locate>,
                     forward<&Checker::on_access>,
                     forward<&Checker::on_fence>,
                     forward<&Checker::on_arrive>,
                     forward<&Checker::on_depart>,
                     forward<&Checker::on_meet>},
      launch_(launch), code_(code), sub_group_size_(sub_group_size_of(launch.kernel)),
      objects_(context, code.plan.checks, code.kernel, launch.arguments, arguments),
      faults_(launch),
      order_(code.plan.checks.has(Checks::races) ? core::volume(launch.tile) : 1, sub_group_size_) {
    objects = objects_.planned();
    if (code.plan.checks.has(Checks::races))
        races_.emplace(code.kernel, order_);
    if (code.plan.checks.has(Checks::races | Checks::barriers))
        awaited_.assign(core::volume(launch.tile), CheckPlan::none);
}

void Checker::begin_group(const pinion_work_group &group) {
    const core::Size3 &counts = launch_.counts;
    group_ = (group.group_id[2] * counts[1] + group.group_id[1]) * counts[0] + group.group_id[0];
    has_diverged_ = false;
    objects_.begin_group();
    if (races_)
        order_.begin_group();
}

void Checker::end_group() {
    faults_.end_group();
    if (races_)
        races_->forget_extra_records(both_spaces);
}

core::Size3 Checker::global_id_of(size_t item) const {
    return global_id_of(group_, item);
}

core::Size3 Checker::global_id_of(size_t group, size_t item) const {
    core::Size3 id{};
    for (size_t d = 0; d < 3; ++d) {
        id[d] = launch_.grid.offset[d] + group % launch_.counts[d] * launch_.tile[d] +
                item % launch_.tile[d];
        group /= launch_.counts[d];
        item /= launch_.tile[d];
    }
    return id;
}

void Checker::on_bad_access(Word site, const CheckedObject &object, Word offset, Word size, Word x,
                            Word y, Word z) {
    const core::Size3 item{x, y, z};
    faults_.add({site, CheckPlan::none}, item, [&] {
        return Fault{objects_.explain(object, offset, size, code_.kernel.sites[site]),
                     {{"", static_cast<uint32_t>(site), item}}};
    });
}

void Checker::on_undefined(Word site, Origin origin, Word x, Word y, Word z) {
    const core::Size3 item{x, y, z};
    faults_.add({site, CheckPlan::none}, item, [&] {
        const Site::Kind use = code_.kernel.sites[site].kind;
        Fault fault{use == Site::condition ? "a branch depends on an uninitialised value"
                    : use == Site::address ? "an address depends on an uninitialised value"
                                           : "an uninitialised value is stored",
                    {{"", static_cast<uint32_t>(site), item}}};
        const CheckedObject *object = origin.object ? objects_.with_index(origin.object) : nullptr;
        const auto read = static_cast<uint32_t>(origin.site);
        if (object && read == Origin::max_sites) {
            fault.summary += ", which comes from " + objects_.name_of(*object);
        } else if (object) {
            fault.summary +=
                ", which comes from " +
                objects_.describe(*object, origin.offset, code_.kernel.sites[read].size);
            fault.sides.push_back({"the value was read", read, std::nullopt});
        }
        return fault;
    });
}

void Checker::on_assertion(Word site, const char *condition, const char *file, Word line, Word x,
                           Word y, Word z) {
    const core::Size3 item{x, y, z};
    has_diverged_ = true;
    faults_.add({site, line}, item, [&] {
        return Fault{format("assertion `{}` failed at {}:{}", condition, file, line),
                     {{"", static_cast<uint32_t>(site), item}}};
    });
}

void Checker::on_access(Word site, Word item, const CheckedObject &object, Word offset,
                        std::byte *address, Word size, const std::byte *value) {
    if (has_diverged_)
        return;
    const RaceShadow::Access access{static_cast<uint32_t>(site),
                                    item,
                                    objects_.is_local(object) ? CheckPlan::local
                                                              : CheckPlan::global,
                                    address,
                                    size,
                                    value};
    const Site &plan = code_.kernel.sites[site];
    const bool is_atomic = plan.kind == Site::atomic_read || plan.kind == Site::atomic_write;
    // An atomic comes after what it acquires, and is a part of what it releases.
    if (is_atomic)
        order_.atomic(item, address, plan.ordering, false);
    if (const std::optional<RaceShadow::Race> race = races_->check(access))
        report_race(access, *race, object, offset);
    if (!is_atomic)
        order_.count_plain_access();
    else if (value)
        order_.atomic(item, address, plan.ordering, true);
    // The other lanes of a vector make their calls before any stores, yet must see this value.
    if (plan.kind == Site::write && code_.kernel.interleaved_spaces == both_spaces)
        std::memcpy(address, value, size);
}

void Checker::report_race(const RaceShadow::Access &access, const RaceShadow::Race &race,
                          const CheckedObject &object, Word offset) {
    const core::Size3 item = global_id_of(access.item);
    // Either access may come first, and it is the same race.
    const auto [low, high] = std::minmax(access.site, race.earlier_site);
    faults_.add({low, high}, item, [&] {
        const std::vector<Site> &sites = code_.kernel.sites;
        return Fault{"data race on " + objects_.describe(object, offset, access.size),
                     {{action_of(sites[access.site].kind), access.site, item},
                      {"earlier " + action_of(sites[race.earlier_site].kind), race.earlier_site,
                       global_id_of(order_.group_of(race.earlier), order_.item_of(race.earlier))}}};
    });
}

void Checker::on_fence(Word site, Word item) {
    const Site &plan = code_.kernel.sites[site];
    if (plan.kind == Site::sub_group_barrier)
        order_.sub_group_barrier(item);
    else
        order_.fence(item, plan.ordering);
}

void Checker::on_arrive(Word site, Word item, Word spaces) {
    awaited_[item] = static_cast<uint32_t>(site);
    fenced_spaces_ = static_cast<unsigned>(spaces);
}

// No work-item leaves a barrier until each of the others has reached one, or has returned. So
// the first to leave passes it for all.
void Checker::on_depart(Word item) {
    if (awaited_[item] == CheckPlan::none)
        return;
    if (!has_diverged_ &&
        std::ranges::adjacent_find(awaited_, std::not_equal_to()) != awaited_.end()) {
        has_diverged_ = true;
        if (code_.plan.checks.has(Checks::barriers))
            report_divergence();
    }
    std::ranges::fill(awaited_, CheckPlan::none);
    if (races_) {
        order_.barrier(fenced_spaces_);
        races_->forget_extra_records(fenced_spaces_);
    }
}

void Checker::report_divergence() {
    const auto index_of = [&](auto at) { return static_cast<size_t>(at - awaited_.begin()); };
    const uint32_t site = std::ranges::min(awaited_);
    const auto is_there = [&](uint32_t awaited) { return awaited == site; };
    const auto describe = [&] {
        const size_t absent = index_of(std::ranges::find_if_not(awaited_, is_there));
        Fault fault{format("only {} of the {} work-items of a group reach a barrier",
                           std::ranges::count(awaited_, site), awaited_.size()),
                    {{"", site, global_id_of(index_of(std::ranges::find(awaited_, site)))}}};
        if (awaited_[absent] != CheckPlan::none)
            fault.sides.push_back({"another is reached", awaited_[absent], global_id_of(absent)});
        else
            fault.summary += format(", and the one with local linear ID {} has returned", absent);
        return fault;
    };
    for (size_t item = 0; item < awaited_.size(); ++item)
        if (is_there(awaited_[item]))
            faults_.add({site, CheckPlan::none}, global_id_of(item), describe);
}

void Checker::on_meet(Word site, Word item, Word lanes) {
    const size_t first = item - item % sub_group_size_;
    const size_t size = std::min(sub_group_size_, awaited_.size() - first);
    const auto present = static_cast<size_t>(std::popcount(lanes));
    if (has_diverged_ || present == size)
        return;
    faults_.add({site, CheckPlan::none}, global_id_of(item), [&] {
        const bool is_barrier = code_.kernel.sites[site].kind == Site::sub_group_barrier;
        return Fault{format("only {} of the {} work-items of a sub-group reach {}", present, size,
                            is_barrier ? "a barrier" : "a function that all must call"),
                     {{"", static_cast<uint32_t>(site), global_id_of(item)}}};
    });
}

} // namespace pinion::emulator
