// The earlier accesses to each byte, against which a new one is checked for a race.
//
// A word has one record of 7 bytes, or one for each of its bytes once they have been accessed
// apart. It is of the access that the most others would conflict with. Any further access that
// matters until the group's next barrier goes to a small table on the side.
#pragma once

#include "emulator/checks/happens_before.h"

#include <memory>
#include <optional>

namespace pinion::emulator {

class RaceShadow {
public:
    struct Access {
        uint32_t site;
        size_t item;
        CheckPlan::Space space;
        const std::byte *address;
        size_t size;
        const std::byte *value; // as CheckInterface::access takes it
    };
    struct Race {
        uint32_t earlier_site;
        HappensBefore::Stamp earlier;
    };

    RaceShadow(const CheckPlan::Kernel &kernel, const HappensBefore &order);

    /// Records the access, and gives the first that it races with.
    std::optional<Race> check(const Access &access);
    /// Call it when a barrier has ordered those spaces, or a group has ended.
    void forget_extra_records(unsigned spaces);

private:
    static constexpr size_t word_size = 4, page_size = 4096, stamp_bits = 38;

    struct [[gnu::packed]] Record {
        uint64_t stamp : stamp_bits; // 0 if there has been no access
        uint64_t site : 17;
        uint64_t is_split : 1; // it is for a word's first byte, and the others have their own
    };
    struct Page {
        std::array<Record, page_size / word_size> words{};
        std::unique_ptr<std::array<Record, word_size - 1>[]> later_bytes;
    };
    struct Extra {
        HappensBefore::Stamp stamp;
        uint32_t site;
        uint32_t bytes; // a bit for each of the word's
    };
    /// One word, or one byte, of an access.
    struct Part {
        const Access &access;
        const std::byte *address;
        size_t size;

        uintptr_t word() const { return reinterpret_cast<uintptr_t>(address) / word_size; }
        uint32_t bytes() const {
            return ((1U << size) - 1) << reinterpret_cast<uintptr_t>(address) % word_size;
        }
    };

    Page &page_of(uintptr_t word);
    Record &byte_record(const Part &part);
    void check_part(Record &record, const Part &part);
    void check_against(HappensBefore::Stamp stamp, uint32_t site, const Part &part);
    void add_extra(const Part &part);

    const CheckPlan::Kernel &kernel_;
    const HappensBefore &order_;
    std::vector<uint8_t> effects_; // of each site
    uint8_t effect_ = 0;           // of the access that is being checked
    std::optional<Race> race_;     // that it has been found in
    std::unordered_map<uintptr_t, Page> pages_;
    std::array<std::pair<uintptr_t, Page *>, 256> recent_pages_{};
    std::array<std::unordered_map<uintptr_t, std::vector<Extra>>, 2> extras_; // by space and word
};

} // namespace pinion::emulator
