#include "core/memory/mapping.h"

#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>

namespace pinion::core {

std::byte *Mapping::pointer() {
    const std::lock_guard lock(mutex_);
    if (!pointer_) {
        staging_ = std::make_unique_for_overwrite<Block[]>(divide_up(size, sizeof(Block)));
        pointer_ = reinterpret_cast<std::byte *>(staging_.get());
    }
    return pointer_;
}

const Mapping *Mappings::find_overlap(const ByOffset &ranges, const Mapping &range,
                                      size_t longest) {
    const auto end = ranges.lower_bound(range.offset + range.size);
    for (auto at = ranges.lower_bound(range.offset - std::min(range.offset, longest)); at != end;
         ++at)
        if (at->first + at->second->size > range.offset)
            return at->second.get();
    return nullptr;
}

void Mappings::reserve(const std::shared_ptr<Mapping> &mapping) {
    const std::lock_guard lock(mutex_);
    if (read_.empty() && written_.empty())
        longest_ = 0;
    const Mapping *other = find_overlap(written_, *mapping, longest_);
    if (!other && mapping->writes())
        other = find_overlap(read_, *mapping, longest_);
    if (other)
        fail(PI_ERROR_INVALID_OPERATION,
             "{} bytes at offset {} overlap the {} bytes mapped at offset {}, and one of the two "
             "mappings is for writing",
             mapping->size, mapping->offset, other->size, other->offset);
    (mapping->writes() ? written_ : read_).emplace(mapping->offset, mapping);
    longest_ = std::max(longest_, mapping->size);
}

void Mappings::publish(const std::shared_ptr<Mapping> &mapping, const void *buffer,
                       const void *pointer) {
    const std::lock_guard lock(mutex_);
    published_.emplace(Key(buffer, pointer), mapping);
}

std::shared_ptr<Mapping> Mappings::withdraw(const void *buffer, const void *pointer) {
    const std::lock_guard lock(mutex_);
    auto node = published_.extract(Key(buffer, pointer));
    if (!node)
        fail(PI_ERROR_INVALID_VALUE, "{} is not the pointer of a live mapping of this buffer",
             pointer);
    return std::move(node.mapped());
}

pi_uint32 Mappings::count(const void *buffer) {
    const std::lock_guard lock(mutex_);
    return static_cast<pi_uint32>(std::ranges::count(
        published_, buffer, [](const auto &entry) { return entry.first.first; }));
}

void Mappings::release(const Mapping &mapping) noexcept {
    const std::lock_guard lock(mutex_);
    ByOffset &ranges = mapping.writes() ? written_ : read_;
    auto at = ranges.lower_bound(mapping.offset);
    while (at->second.get() != &mapping)
        ++at;
    ranges.erase(at);
}

} // namespace pinion::core
