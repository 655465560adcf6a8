// Selectors and priority lists. docs/devices.md has their rules.
#pragma once

#include "runtime/inventory/inventory.h"

namespace pinion::runtime {

using Views = std::vector<BackendView *>;

/// What one item names: at most one route for each card, the best card first.
Views select(const Inventory &inventory, std::string_view item);

struct PriorityList {
    /// `*` stands for what `star` selects or, if that is empty, for the better kind of device.
    PriorityList(const Inventory &inventory, std::string_view text, std::string_view star);

    bool is_mandatory = false;
    Views views;
    Views fallbacks; // the emulator's other devices, those that the list leaves out last
    size_t excluded_fallbacks = 0;
    std::vector<std::string> unknown_items;
};

} // namespace pinion::runtime
