// The emulator's side of a checked kernel's calls, for one thread.
#pragma once

#include "emulator/checks/faults.h"
#include "emulator/checks/objects.h"
#include "emulator/checks/race_shadow.h"

namespace pinion::emulator {

class Checker : public CheckInterface {
public:
    /// With the check of races, it must run every group of the launch, in order.
    Checker(Context &context, const LaunchPlan &launch, const CheckedCode &code,
            const pinion_argument *arguments, const Cancellation &cancellation);
    Checker(const Checker &) = delete;

    void begin_group(const pinion_work_group &group);
    void end_group();
    Faults &faults() { return faults_; }

private:
    using Site = CheckPlan::Site;

    template <auto Method, class... Arguments>
    static decltype(auto) forward(Self self, Arguments... arguments) {
        return (static_cast<Checker &>(self).*Method)(arguments...);
    }

    void on_bad_access(Word site, const CheckedObject &object, Word offset, Word size, Word x,
                       Word y, Word z);
    void on_undefined(Word site, Origin origin, Word x, Word y, Word z);
    void on_assertion(Word site, const char *condition, const char *file, Word line, Word x, Word y,
                      Word z);
    const CheckedObject &on_find(uintptr_t address) { return objects_.find(address); }
    void on_locate(CheckedObject &variable, uintptr_t address) {
        objects_.locate(variable, address);
    }
    void on_access(Word site, Word item, const CheckedObject &object, Word offset,
                   std::byte *address, Word size, const std::byte *value);
    void on_fence(Word site, Word item);
    void on_arrive(Word site, Word item, Word spaces);
    void on_depart(Word item);
    void on_meet(Word site, Word item, Word lanes);

    void report_race(const RaceShadow::Access &access, const RaceShadow::Race &race,
                     const CheckedObject &object, Word offset);
    void report_divergence();
    core::Size3 global_id_of(size_t item) const;
    core::Size3 global_id_of(size_t group, size_t item) const;

    const LaunchPlan &launch_;
    const CheckedCode &code_;
    const size_t sub_group_size_;
    CheckedObjects objects_;
    Faults faults_;
    HappensBefore order_;
    std::optional<RaceShadow> races_;

    size_t group_ = 0; // its linear ID
    /// Set once work-items have parted for good, after which nothing is known to be ordered.
    bool has_diverged_ = false;
    std::vector<uint32_t> awaited_; // the barrier of each work-item, or CheckPlan::none
    unsigned fenced_spaces_ = 0;
};

} // namespace pinion::emulator
