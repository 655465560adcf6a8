#include "runtime/devices/arbiter.h"

namespace pinion::runtime {
namespace {

BackendView *view_of(const Views &views, const PhysicalDevice &physical) {
    const auto found = std::ranges::find(views, &physical, &BackendView::physical);
    return found == views.end() ? nullptr : *found;
}

} // namespace

BackendView *Arbiter::acquire(const Views &wanted, Deadline deadline) {
    std::unique_lock lock(mutex_);
    const auto works = [&](const BackendView *view) {
        return states_[view->physical->index()].failure.empty();
    };
    for (BackendView *view : wanted)
        if (works(view) && !std::exchange(states_[view->physical->index()].is_held, true))
            return view;
    const auto request = requests_.emplace(requests_.end(), wanted);
    const auto is_over = [&] { return request->granted || std::ranges::none_of(wanted, works); };
    if (deadline)
        request->wake.wait_until(lock, *deadline, is_over);
    else
        request->wake.wait(lock, is_over);
    BackendView *granted = request->granted;
    requests_.erase(request);
    return granted;
}

// A free device is granted under the lock, so that no later request can take it first.
void Arbiter::hand_to_oldest_request(const PhysicalDevice &physical) noexcept {
    State &state = states_[physical.index()];
    for (Request &request : requests_) {
        if (state.is_held || !state.failure.empty())
            return;
        if (request.granted)
            continue;
        request.granted = view_of(request.wanted, physical);
        state.is_held = request.granted != nullptr;
        if (request.granted)
            request.wake.notify_one();
    }
}

void Arbiter::release(const PhysicalDevice &physical) noexcept {
    const std::lock_guard lock(mutex_);
    states_[physical.index()].is_held = false;
    hand_to_oldest_request(physical);
}

std::string Arbiter::why_unusable(const PhysicalDevice &physical) const {
    if (physical.is_disabled())
        return format("it is disabled by {}", physical.settings->list().front().source);
    const std::lock_guard lock(mutex_);
    const std::string &failure = states_[physical.index()].failure;
    return failure.empty() ? "" : format("it has been set aside: {}", failure);
}

void Arbiter::set_aside(const PhysicalDevice &physical, const std::string &reason) {
    const std::lock_guard lock(mutex_);
    states_[physical.index()].failure = reason;
    for (Request &request : requests_)
        request.wake.notify_one();
}

void Arbiter::restore(const PhysicalDevice &physical) {
    const std::lock_guard lock(mutex_);
    states_[physical.index()].failure.clear();
    hand_to_oldest_request(physical);
}

} // namespace pinion::runtime
