#include "emulator/checks/race_shadow.h"

#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace pinion::emulator {
namespace {

using Site = CheckPlan::Site;

// Two accesses conflict if one writes and one is plain.
constexpr uint8_t writes = 1, is_plain = 2, plain_write = writes | is_plain;

uint8_t effect_of(const Site &site) {
    switch (site.kind) {
    case Site::atomic_read: return 0;
    case Site::atomic_write: return writes;
    case Site::read: return is_plain;
    default: return plain_write;
    }
}

// Whether whatever conflicts with `other` conflicts with `one` too.
bool covers(uint8_t one, uint8_t other) {
    return (one & other) == other;
}

} // namespace

RaceShadow::RaceShadow(const CheckPlan::Kernel &kernel, const HappensBefore &order)
    : kernel_(kernel), order_(order), effects_(kernel.sites.size()) {
    std::ranges::transform(kernel.sites, effects_.begin(), effect_of);
}

RaceShadow::Page &RaceShadow::page_of(uintptr_t word) {
    const uintptr_t number = word / (page_size / word_size);
    auto &[recent, page] = recent_pages_[(number ^ number >> 8) % recent_pages_.size()];
    if (recent != number) {
        page = &pages_[number];
        recent = number;
    }
    return *page;
}

RaceShadow::Record &RaceShadow::byte_record(const Part &part) {
    Page &page = page_of(part.word());
    const size_t index = part.word() % page.words.size();
    Record &first = page.words[index];
    if (!first.is_split) {
        if (!page.later_bytes)
            page.later_bytes =
                std::make_unique<std::array<Record, word_size - 1>[]>(page.words.size());
        page.later_bytes[index].fill(first);
        first.is_split = true;
    }
    const size_t byte = reinterpret_cast<uintptr_t>(part.address) % word_size;
    return byte == 0 ? first : page.later_bytes[index][byte - 1];
}

std::optional<RaceShadow::Race> RaceShadow::check(const Access &access) {
    if (order_.now(access.item) >> stamp_bits != 0)
        fail(PI_ERROR_OUT_OF_RESOURCES,
             "work-items have passed over 2^{} barriers and fences, too many to check for races",
             stamp_bits);
    effect_ = effects_[access.site];
    if (effect_ == writes && !access.value)
        effect_ = 0; // a compare-and-swap that failed
    race_.reset();
    for (size_t done = 0; done < access.size;) {
        Part part{access, access.address + done, word_size};
        Page &page = page_of(part.word());
        Record &whole = page.words[part.word() % page.words.size()];
        if (whole.is_split || access.size - done < word_size ||
            reinterpret_cast<uintptr_t>(part.address) % word_size != 0)
            part.size = 1;
        check_part(part.size == 1 ? byte_record(part) : whole, part);
        done += part.size;
    }
    return race_;
}

// The earlier access is not ordered before this one.
void RaceShadow::check_against(HappensBefore::Stamp stamp, uint32_t site, const Part &part) {
    if (race_ || (effects_[site] | effect_) != plain_write)
        return;
    if (effects_[site] == plain_write && effect_ == plain_write) {
        const Access &access = part.access;
        const bool is_same =
            kernel_.sites[access.site].kind == Site::fill
                ? std::count(part.address, part.address + part.size, *access.value) ==
                      static_cast<ptrdiff_t>(part.size)
                : std::memcmp(part.address, access.value + (part.address - access.address),
                              part.size) == 0;
        if (is_same)
            return;
    }
    race_ = {site, stamp};
}

void RaceShadow::check_part(Record &record, const Part &part) {
    const Access &access = part.access;
    if (const auto &extras = extras_[access.space - 1]; !extras.empty())
        if (const auto found = extras.find(part.word()); found != extras.end())
            for (const Extra &extra : found->second)
                if (extra.bytes & part.bytes() &&
                    !order_.is_ordered(extra.stamp, access.item, access.space))
                    check_against(extra.stamp, extra.site, part);

    const HappensBefore::Stamp stamp = record.stamp;
    const auto site = static_cast<uint32_t>(record.site);
    const auto replace = [&] { record = {order_.now(access.item), access.site, record.is_split}; };
    // No later group sees this one's local memory.
    if (stamp == 0 || (access.space == CheckPlan::local && order_.is_fenced(stamp, access.space)))
        return replace();

    const uint8_t earlier = effects_[site];
    if (order_.is_ordered(stamp, access.item, access.space)) {
        if (covers(effect_, earlier))
            replace();
        else if (!covers(earlier, effect_) || stamp != order_.now(access.item))
            add_extra(part);
        return;
    }
    check_against(stamp, site, part);
    if (!covers(earlier, effect_))
        replace();
    else if (kernel_.interleaved_spaces & access.space && order_.is_in_this_group(stamp))
        add_extra(part); // the record's own work-item may yet come to write
}

// Two of a kind are enough, since at most one of them is by the work-item that comes next.
void RaceShadow::add_extra(const Part &part) {
    const Access &access = part.access;
    const Extra added{order_.now(access.item), access.site, part.bytes()};
    std::vector<Extra> &extras = extras_[access.space - 1][part.word()];
    size_t alike = 0;
    for (Extra &extra : extras) {
        if (extra.bytes != added.bytes || effects_[extra.site] != effects_[access.site])
            continue;
        if (order_.is_ordered(extra.stamp, access.item, access.space)) {
            extra = added;
            return;
        }
        ++alike;
    }
    if (alike < 2)
        extras.push_back(added);
}

void RaceShadow::forget_extra_records(unsigned spaces) {
    for (const CheckPlan::Space space : {CheckPlan::local, CheckPlan::global})
        if (spaces & space && !extras_[space - 1].empty())
            extras_[space - 1].clear();
}

} // namespace pinion::emulator
