// Selectors and priority lists. docs/devices.md has their rules.
#pragma once

#include "runtime/inventory/inventory.h"

namespace pinion::runtime {

using Views = std::vector<BackendView *>;

/// The devices that one selector names, the best first, with one view of each.
Views select(const Inventory &inventory, std::string_view item);

struct PriorityList {
    /// `*` stands for what `star` selects or, if that is empty, for the GPUs and accelerators, or
    /// for the CPUs on a machine with none.
    PriorityList(const Inventory &inventory, std::string_view text, std::string_view star);

    bool is_mandatory = false;
    Views views;
    // The emulator's devices that are not in `views`. Those that the list excludes with `!` come
    // last.
    Views fallbacks;
    size_t excluded_fallbacks = 0;
    std::vector<std::string> unknown_items;
};

} // namespace pinion::runtime
