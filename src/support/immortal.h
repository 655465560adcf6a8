#pragma once

namespace pinion {

/// The library's one T, made on first use and never destroyed: clients release handles from their
/// own exit handlers and static destructors, which may run after ours would have.
template <class T>
T &immortal() {
    static T *const instance = new T;
    return *instance;
}

} // namespace pinion
