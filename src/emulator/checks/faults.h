// The faults of a checked launch, and their report.
#pragma once

#include "emulator/launch.h"
#include "emulator/module.h"

#include <unordered_set>

namespace pinion::emulator {

struct Fault {
    /// One operation that has a part in the fault.
    struct Side {
        std::string action; // such as "earlier write"; may be empty
        uint32_t site;
        std::optional<core::Size3> item; // a global ID
    };

    std::string summary;
    std::vector<Side> sides;
};

/// Each thread has its own, and they are merged at the end.
class Faults {
public:
    explicit Faults(const LaunchPlan &launch) : launch_(launch) {}

    /// Counts the work-item once. `describe` gives the Fault, and is called only for a new key.
    template <class Describe>
    void add(const FaultKey &key, const core::Size3 &item, Describe describe) {
        const auto [known, is_new] = entries_.try_emplace(key);
        Entry &entry = known->second;
        if (is_new)
            entry = {describe(), linear_id_of(item), entries_.size()};
        entry.item_count += entry.in_this_group.insert(linear_id_of(item)).second ? 1 : 0;
    }
    void end_group();
    void merge(Faults &&other);

    bool is_empty() const { return entries_.empty(); }
    /// Appends those that the kernel has not had before to PINION_CHECK_LOG, and gives as many as
    /// fit in an error's message.
    std::string report(const CheckedCode &code) const;

private:
    struct Entry {
        Fault fault;
        size_t first_item;
        size_t rank; // in the order that its thread found them
        size_t item_count = 0;
        std::unordered_set<size_t> in_this_group;
    };

    size_t linear_id_of(const core::Size3 &item) const;
    std::string name_item(const core::Size3 &item) const;
    std::string text_of(const Entry &entry, const CheckedCode &code) const;

    const LaunchPlan &launch_;
    std::map<FaultKey, Entry> entries_;
};

} // namespace pinion::emulator
