#include "emulator/checks/tracked_memory.h"

#include "emulator/module.h"
#include "support/overloaded.h"

namespace pinion::emulator {
namespace {

constexpr size_t quarantine_size = 256 << 20;
constexpr size_t quarantine_count = 1 << 16;

} // namespace

void TrackedMemory::add(const std::byte *start, size_t size, bool starts_undefined) {
    const auto block = std::make_shared<TrackedBlock>(reinterpret_cast<uintptr_t>(start), size);
    if (starts_undefined) {
        // The system gives a large one its pages only as they are written.
        block->defined.reset(static_cast<uint8_t *>(std::calloc(size, 1)));
        if (!block->defined)
            fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE,
                 "the host cannot allocate {} more bytes, to check that they are initialised",
                 size);
    }
    const std::lock_guard lock(mutex_);
    blocks_[block->start] = block;
}

void TrackedMemory::quarantine(Block block) noexcept {
    const std::lock_guard lock(mutex_);
    auto entry = blocks_.extract(reinterpret_cast<uintptr_t>(block.get()));
    if (!entry)
        return;
    quietly([&] {
        const size_t size = entry.mapped()->size;
        entry.mapped() = std::make_shared<TrackedBlock>(
            TrackedBlock{.start = entry.key(), .size = size, .is_freed = true});
        freed_.emplace_back(std::move(block), size);
        freed_size_ += size;
        blocks_.insert(std::move(entry));
    });
    // A block too large to keep goes back to the system, and its addresses are then unmapped.
    while (freed_size_ > quarantine_size || freed_.size() > quarantine_count) {
        blocks_.erase(reinterpret_cast<uintptr_t>(freed_.front().first.get()));
        freed_size_ -= freed_.front().second;
        freed_.pop_front();
    }
}

TrackedMemory::Shared TrackedMemory::find(const void *address) const {
    const auto at = reinterpret_cast<uintptr_t>(address);
    const std::lock_guard lock(mutex_);
    const auto after = blocks_.upper_bound(at);
    if (after == blocks_.begin())
        return nullptr;
    const Shared &block = std::prev(after)->second;
    return at - block->start <= block->size ? block : nullptr;
}

void TrackedMemory::define(const void *start, size_t size) const {
    if (const Shared block = find(start); block && block->defined)
        std::memset(
            block->defined_at(start), 0xFF,
            std::min(size, block->start + block->size - reinterpret_cast<uintptr_t>(start)));
}

// `source` is null for a fill.
void TrackedMemory::note_copy(const core::Place *source, const core::Place &target,
                              const core::Size3 &extent) const {
    const Shared to = find(target.address());
    const Shared from = source ? find(source->address()) : nullptr;
    if (!to || !to->defined)
        return;
    for (size_t z = 0; z < extent[2]; ++z) {
        for (size_t y = 0; y < extent[1]; ++y) {
            const auto row_of = [&](const TrackedBlock &block, const core::Place &place) {
                return block.defined_at(place.address() + y * place.row_pitch +
                                        z * place.slice_pitch);
            };
            if (from && from->defined)
                std::memcpy(row_of(*to, target), row_of(*from, *source), extent[0]);
            else
                std::memset(row_of(*to, target), 0xFF, extent[0]);
        }
    }
}

// What cannot be followed counts as written, so that no false alarm comes of it.
void TrackedMemory::note(const core::Operation &operation) const {
    const auto note_launch = [&](const core::Launch &launch) {
        const CheckedCode *code = static_cast<const Function *>(launch.function)->checked_code();
        const bool follows_writes = code && code->plan.checks.has(Checks::uninitialized);
        for (size_t i = 0; i < launch.arguments.size(); ++i) {
            const core::ArgumentView argument = launch.arguments[i];
            if (argument.kind == core::ArgumentKind::image ||
                (argument.kind == core::ArgumentKind::buffer && !follows_writes)) {
                const auto &mem = static_cast<const core::Mem &>(*argument.object);
                define(mem.address(), mem.size());
            } else if (argument.kind == core::ArgumentKind::pointer && !follows_writes) {
                define(argument.pointer(), SIZE_MAX);
            }
        }
    };
    const auto define_all = [&](const core::NativeCommand & /*call*/) {
        const std::lock_guard lock(mutex_);
        for (const auto &[start, block] : blocks_)
            if (block->defined)
                std::memset(block->defined.get(), 0xFF, block->size);
    };
    std::visit(
        Overloaded{
            note_launch, define_all,
            [&](const core::Copy &copy) { note_copy(&copy.source, copy.target, copy.extent); },
            [&](const core::Fill &fill) { note_copy(nullptr, fill.target, fill.extent); },
            [&](const core::Map &map) {
                if (map.mapping->writes())
                    note_copy(nullptr, map.in_mem(), map.mapping->extent);
            },
            [](const core::Unmap &) {}, [](const core::Marker &) {}, [](const core::Hint &) {},
            [](const core::Replay &) {}, // its nodes are noted one by one
        },
        operation);
}

} // namespace pinion::emulator
