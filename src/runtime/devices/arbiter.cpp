#include "runtime/devices/arbiter.h"

namespace pinion::runtime {
namespace {

Route *route_to(const Routes &routes, const Card &card) {
    const auto found = std::ranges::find(routes, &card, &Route::card);
    return found == routes.end() ? nullptr : *found;
}

} // namespace

Route *Roster::take(const Routes &wanted, Deadline deadline) {
    std::unique_lock lock(mutex_);
    const auto works = [&](const Route *route) {
        return cards_[route->card->index()].failure.empty();
    };
    for (Route *route : wanted)
        if (works(route) && !std::exchange(cards_[route->card->index()].is_held, true))
            return route;
    const auto waiter = waiters_.emplace(waiters_.end(), wanted);
    const auto is_over = [&] { return waiter->granted || std::ranges::none_of(wanted, works); };
    if (deadline)
        waiter->wake.wait_until(lock, *deadline, is_over);
    else
        waiter->wake.wait(lock, is_over);
    Route *granted = waiter->granted;
    waiters_.erase(waiter);
    return granted;
}

// The card goes straight to the waiter, so that no newcomer gets in between.
void Roster::hand_on(const Card &card) noexcept {
    State &state = cards_[card.index()];
    for (Waiter &waiter : waiters_) {
        if (state.is_held || !state.failure.empty())
            return;
        if (waiter.granted)
            continue;
        waiter.granted = route_to(waiter.wanted, card);
        state.is_held = waiter.granted != nullptr;
        if (waiter.granted)
            waiter.wake.notify_one();
    }
}

void Roster::give_back(const Card &card) noexcept {
    const std::lock_guard lock(mutex_);
    cards_[card.index()].is_held = false;
    hand_on(card);
}

std::string Roster::obstacle(const Card &card) const {
    if (card.is_disabled())
        return format("it is disabled by {}", card.settings->list().front().source);
    const std::lock_guard lock(mutex_);
    const std::string &failure = cards_[card.index()].failure;
    return failure.empty() ? "" : format("it has been set aside: {}", failure);
}

void Roster::set_aside(const Card &card, const std::string &reason) {
    const std::lock_guard lock(mutex_);
    cards_[card.index()].failure = reason;
    for (Waiter &waiter : waiters_)
        waiter.wake.notify_one();
}

void Roster::take_back(const Card &card) {
    const std::lock_guard lock(mutex_);
    cards_[card.index()].failure.clear();
    hand_on(card);
}

} // namespace pinion::runtime
