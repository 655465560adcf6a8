// The instructions by which the lanes of a warp meet.
#include "executor/ptx/thread.h"

#include <bit>

namespace mock::ptx {
namespace {

enum Shuffle : uint8_t { up, down, butterfly, indexed };
enum Vote : uint8_t { all, any, uniform, ballot };
enum Reduction : uint8_t { sum, least, greatest, every_bit, any_bit, parity };

uint32_t member_mask(const Thread &thread) {
    return thread.operand(thread.current().operands - 1);
}

template <class Test>
uint32_t lanes_where(const Members &members, Test test) {
    uint32_t lanes = 0;
    for (const Thread *member : members)
        lanes |= member && test(*member) ? 1U << member->place.lane : 0;
    return lanes;
}

Outcome active_lanes(const Members &members, const Thread & /*own*/) {
    return {lanes_where(members, [](const Thread &) { return true; })};
}

// bar.warp.sync, whose one operand is no destination.
Outcome nothing(const Members & /*members*/, const Thread &own) {
    return {own.operand(0)};
}

Outcome shuffle(const Members &members, const Thread &own) {
    const auto lane = static_cast<int>(own.place.lane);
    const auto b = static_cast<int>(own.operand(2) & 31);
    const auto segment = static_cast<int>(own.operand(3) >> 8 & 31);
    const int limit = (lane & segment) | (static_cast<int>(own.operand(3) & 31) & ~segment);
    const unsigned mode = own.current().variant;
    const int source =
        std::array{lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)}.at(mode);
    const bool is_in_range = mode == up ? source >= limit : source <= limit;
    const Thread *giver = members.at(is_in_range ? source : lane);
    return {giver ? giver->operand(1) : garbage, is_in_range};
}

Outcome vote(const Members &members, const Thread &own) {
    const uint32_t ayes = lanes_where(members, [](const Thread &member) {
        return (member.operand(1) & 1) != uint64_t{member.current().has_negated_operand};
    });
    const bool is_unanimous = ayes == active_lanes(members, own).value;
    return {std::array<uint64_t, 4>{is_unanimous, ayes != 0, is_unanimous || ayes == 0, ayes}.at(
        own.current().variant)};
}

Outcome match(const Members &members, const Thread &own) {
    const auto value_of = [&](const Thread &of) {
        return extended(of.operand(1), own.current().type);
    };
    return {lanes_where(members,
                        [&](const Thread &other) { return value_of(other) == value_of(own); })};
}

Outcome reduce(const Members &members, const Thread &own) {
    Integer result = extended(own.operand(1), own.current().type);
    for (const Thread *member : members) {
        if (!member || member == &own)
            continue;
        const Integer x = extended(member->operand(1), own.current().type);
        result = std::array{result + x, std::min(result, x), std::max(result, x),
                            result & x, result | x,          result ^ x}
                     .at(own.current().variant);
    }
    return {static_cast<uint64_t>(result)};
}

void arrive(Thread &thread, const Instruction &instruction) {
    if (instruction.collective != active_lanes &&
        (member_mask(thread) >> thread.place.lane & 1) == 0)
        throw Fault{format("its lane is not in the member mask {:#x}", member_mask(thread))};
    thread.wait(Thread::State::at_warp_operation);
}

bool is_converged(const Thread &a, const Thread &b) {
    return a.next == b.next && a.path == b.path;
}

bool waits_alike(const Thread &a, const Thread &b) {
    return a.current().collective == b.current().collective &&
           a.current().variant == b.current().variant && member_mask(a) == member_mask(b);
}

// Nothing, if some that the leader waits for are still on their way.
std::optional<Members> members_with(const Thread &leader, Warp warp) {
    Members members{};
    for (mock::Thread *lane : warp) {
        auto *other = static_cast<Thread *>(lane);
        if (!other)
            continue;
        const bool is_waiting = other->state == Thread::State::at_warp_operation;
        if (leader.current().collective == active_lanes) {
            if (!is_waiting || !is_converged(leader, *other))
                continue;
        } else if ((member_mask(leader) >> other->place.lane & 1) == 0) {
            continue;
        } else if (!is_waiting || !waits_alike(leader, *other)) {
            return std::nullopt;
        }
        members.at(other->place.lane) = other;
    }
    return members;
}

void carry_out(const Members &members, Collective collective) {
    std::array<Outcome, 32> outcomes{};
    for (const Thread *member : members)
        if (member)
            outcomes.at(member->place.lane) = collective(members, *member);
    const uint32_t lanes = lanes_where(members, [](const Thread &) { return true; });
    for (Thread *member : members) {
        if (!member)
            continue;
        member->registers[member->current().second] = outcomes.at(member->place.lane).predicate;
        member->registers[member->current().operand[0]] = outcomes.at(member->place.lane).value;
        member->path = uint64_t{member->current().line} << 32 | lanes;
        member->state = Thread::State::ready;
    }
}

} // namespace

void Launch::join(Warp warp) {
    for (const mock::Thread *lane : warp) {
        if (!lane || lane->state != Thread::State::at_warp_operation)
            continue;
        const auto &leader = static_cast<const Thread &>(*lane);
        if (const std::optional<Members> members = members_with(leader, warp))
            carry_out(*members, leader.current().collective);
    }
}

void add_warp_forms(Forms &forms) {
    const auto add = [&](std::string_view name, std::string_view types, uint8_t operands,
                         Collective collective, uint16_t variant = 0) {
        forms.add(name, types, {arrive, operands, 0, variant, nullptr, collective});
    };
    add("activemask", "b32", 1, active_lanes);
    add("bar.warp.sync", "", 1, nothing);
    add("shfl.sync.up", "b32", 5, shuffle, up);
    add("shfl.sync.down", "b32", 5, shuffle, down);
    add("shfl.sync.bfly", "b32", 5, shuffle, butterfly);
    add("shfl.sync.idx", "b32", 5, shuffle, indexed);
    add("vote.sync.all", "pred", 3, vote, all);
    add("vote.sync.any", "pred", 3, vote, any);
    add("vote.sync.uni", "pred", 3, vote, uniform);
    add("vote.sync.ballot", "b32", 3, vote, ballot);
    add("match.any.sync", "b32 b64", 3, match);
    add("redux.sync.add", "u32 s32", 3, reduce, sum);
    add("redux.sync.min", "u32 s32", 3, reduce, least);
    add("redux.sync.max", "u32 s32", 3, reduce, greatest);
    add("redux.sync.and", "b32", 3, reduce, every_bit);
    add("redux.sync.or", "b32", 3, reduce, any_bit);
    add("redux.sync.xor", "b32", 3, reduce, parity);
}

} // namespace mock::ptx
