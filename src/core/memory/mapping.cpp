#include "core/memory/mapping.h"

#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>

namespace pinion::core {
namespace {

bool boxes_overlap(const Mapping &a, const Mapping &b) {
    for (size_t d = 0; d < 3; ++d)
        if (a.origin[d] >= b.origin[d] + b.extent[d] || b.origin[d] >= a.origin[d] + a.extent[d])
            return false;
    return true;
}

std::string box_in_words(const Mapping &box) {
    const auto &[x, y, z] = box.origin;
    const auto &[width, height, depth] = box.extent;
    if (y + height == 1 && z + depth == 1)
        return format("{} bytes mapped at offset {}", width, x);
    return format("{}x{}x{} bytes mapped at ({}, {}, {})", width, height, depth, x, y, z);
}

} // namespace

std::byte *Mapping::pointer() {
    const std::lock_guard lock(mutex_);
    if (!pointer_) {
        staging_ =
            std::make_unique_for_overwrite<Block[]>(divide_up(volume(extent), sizeof(Block)));
        pointer_ = reinterpret_cast<std::byte *>(staging_.get());
    }
    return pointer_;
}

const Mapping *Mappings::find_overlap(const ByOffset &boxes, const Mapping &box, size_t longest) {
    const size_t start = box.origin[0];
    const auto end = boxes.lower_bound(start + box.extent[0]);
    for (auto at = boxes.lower_bound(start - std::min(start, longest)); at != end; ++at)
        if (boxes_overlap(*at->second, box))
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
             "{} would overlap the {}, and one of the two mappings is for writing",
             box_in_words(*mapping), box_in_words(*other));
    (mapping->writes() ? written_ : read_).emplace(mapping->origin[0], mapping);
    longest_ = std::max(longest_, mapping->extent[0]);
}

void Mappings::publish(const std::shared_ptr<Mapping> &mapping, const void *mem,
                       const void *pointer) {
    const std::lock_guard lock(mutex_);
    published_.emplace(Key(mem, pointer), mapping);
}

std::shared_ptr<Mapping> Mappings::withdraw(const void *mem, const void *pointer) {
    const std::lock_guard lock(mutex_);
    auto node = published_.extract(Key(mem, pointer));
    if (!node)
        fail(PI_ERROR_INVALID_VALUE, "{} is not the pointer of a live mapping of this object",
             pointer);
    return std::move(node.mapped());
}

void Mappings::release(const Mapping &mapping) noexcept {
    const std::lock_guard lock(mutex_);
    ByOffset &boxes = mapping.writes() ? written_ : read_;
    auto at = boxes.lower_bound(mapping.origin[0]);
    while (at->second.get() != &mapping)
        ++at;
    boxes.erase(at);
}

pi_uint32 Mappings::count(const void *mem) {
    const std::lock_guard lock(mutex_);
    return static_cast<pi_uint32>(
        std::ranges::count(published_, mem, [](const auto &entry) { return entry.first.first; }));
}

} // namespace pinion::core
