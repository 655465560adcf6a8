// A child of fork has none of its parent's threads, may find locks held, and cannot use a driver
// that the parent has opened. So once a library has begun work, it refuses to go on in a child.
#pragma once

namespace pinion {

/// Each library that holds this code keeps its own account.
void forbid_forked_children();

[[gnu::visibility("hidden")]] extern bool has_forked; // set only while the process has one thread

inline bool is_forked_child() noexcept {
    return has_forked;
}

[[noreturn]] void refuse_forked_child();

} // namespace pinion
