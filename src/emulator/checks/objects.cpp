#include "emulator/checks/objects.h"

#include "emulator/context.h"

#include <sys/mman.h>

namespace pinion::emulator {
namespace {

constexpr uintptr_t page_size = 4096;
constexpr uintptr_t user_addresses = uintptr_t{1} << 47;

bool is_mapped(uintptr_t address) {
    unsigned char is_resident = 0;
    return mincore(reinterpret_cast<void *>(address / page_size * page_size), 1, &is_resident) == 0;
}

std::string bytes(uint64_t count) {
    return format("{} byte{}", count, count == 1 ? "" : "s");
}

std::string name_in_report(const CheckPlan::Object &object) {
    constexpr const char *kinds[] = {
        "", "argument", "private variable", "local variable", "global variable", "constant"};
    if (object.kind == CheckPlan::Object::null)
        return "a null pointer";
    return object.name.empty() ? format("an unnamed {}", kinds[object.kind])
                               : format("{} '{}'", kinds[object.kind], object.name);
}

} // namespace

CheckedObjects::CheckedObjects(Context &context, Checks checks, const CheckPlan::Kernel &kernel,
                               const core::Arguments &arguments, const pinion_argument *bound)
    : context_(context), checks_(checks), planned_(kernel.objects.size()),
      is_local_(planned_.size()) {
    using Kind = CheckPlan::Object;
    for (size_t i = 0; i < planned_.size(); ++i) {
        const CheckPlan::Object &plan = kernel.objects[i];
        CheckedObject &object = planned_[i];
        notes_[&object] = {name_in_report(plan), i == 0 ? State::null : State::live};
        object.size = plan.size;
        object.writable_size = plan.kind == Kind::constant ? 0 : plan.size;
        object.index = std::min(i, Origin::last_object);
        object.is_shared = plan.kind == Kind::global_variable;
        if (plan.kind == Kind::parameter) {
            if (plan.name.empty())
                notes_[&object].name = format("argument {}", i - 1);
            bind(object, arguments[i - 1], bound[i - 1]);
        } else if (plan.kind == Kind::local_variable) {
            make_local(object);
        }
    }
    if (checks.has(Checks::races))
        choose_watched(kernel);
}

void CheckedObjects::bind(CheckedObject &object, const core::ArgumentView &argument,
                          const pinion_argument &bound) {
    const auto address = reinterpret_cast<uintptr_t>(bound.address);
    if (argument.kind == core::ArgumentKind::pointer) {
        look_up(object, address);
        object.is_shared = true;
        return;
    }
    object.start = address;
    object.size = object.writable_size = bound.size;
    if (argument.kind == core::ArgumentKind::local) {
        make_local(object);
        by_start_[address] = &object;
    } else if (argument.kind == core::ArgumentKind::buffer) {
        const auto &buffer = static_cast<const core::Buffer &>(*argument.object);
        Note &note = notes_[&object];
        note.block = context_.memory().find(bound.address);
        object.defined = note.block ? note.block->defined_at(bound.address) : nullptr;
        object.is_shared = true;
        if (buffer.flags() & PI_MEM_ACCESS_READ_ONLY)
            object.writable_size = 0;
        // A stored pointer into a sub-buffer may as well have come from its parent.
        if (!buffer.is_sub_buffer() && (!note.block || note.block->size == bound.size))
            by_start_[address] = &object;
    }
}

void CheckedObjects::make_local(CheckedObject &object) {
    is_local_[static_cast<size_t>(&object - planned_.data())] = true;
    object.is_shared = true;
    if (checks_.has(Checks::uninitialized))
        object.defined = local_bits_.emplace_back(object.size).data();
}

// Memory that the kernel cannot write has no races, and most reads are of that.
void CheckedObjects::choose_watched(const CheckPlan::Kernel &kernel) {
    for (CheckedObject &object : planned_) {
        bool is_written = kernel.writes_through_stored_pointers;
        for (size_t i = 0; i < planned_.size() && !is_written; ++i) {
            const CheckedObject &other = planned_[i];
            is_written = kernel.objects[i].is_written &&
                         (&other == &object ||
                          (object.start != 0 && other.start < object.start + object.size &&
                           object.start < other.start + other.size));
        }
        object.is_watched = object.is_shared && is_written;
    }
}

void CheckedObjects::begin_group() {
    for (std::vector<uint8_t> &bits : local_bits_)
        std::ranges::fill(bits, 0);
}

// The emulator takes any pointer of the host's, and knows no bounds for one.
void CheckedObjects::look_up(CheckedObject &object, uintptr_t address) {
    Note &note = notes_[&object];
    auto *pointer = reinterpret_cast<std::byte *>(address);
    note.block = context_.memory().find(pointer);
    if (note.block) {
        object.start = note.block->start;
        object.size = object.writable_size = note.block->is_freed ? 0 : note.block->size;
        object.defined = note.block->defined.get();
        note.state = note.block->is_freed ? State::freed : State::live;
        by_start_.emplace(object.start, &object);
    } else if (const auto reserved = context_.allocations().find(pointer)) {
        object.start = reinterpret_cast<uintptr_t>(reserved->address());
        const size_t offset = address - object.start;
        object.size = offset + reserved->size_from(pointer, PINION_ACCESS_READ);
        object.writable_size = offset + reserved->size_from(pointer, PINION_ACCESS_READ_WRITE);
        by_start_.emplace(object.start, &object);
    } else if (address >= page_size && is_mapped(address)) {
        object.start = page_size;
        object.size = object.writable_size = user_addresses - page_size;
        note.state = State::of_host;
    } else {
        note.state = address < page_size ? State::null : State::unmapped;
    }
}

const CheckedObject &CheckedObjects::find(uintptr_t address) {
    if (const auto after = by_start_.upper_bound(address); after != by_start_.begin()) {
        const CheckedObject &nearest = *std::prev(after)->second;
        if (address - nearest.start <= nearest.size)
            return nearest;
        if (const TrackedMemory::Shared &block = notes_[&nearest].block;
            block && address - block->start <= block->size)
            return nearest; // a freed one has no size of its own
    }
    // Blocks are aligned to this, so none starts in the middle of such a line.
    const uintptr_t line = address / PINION_KERNEL_ALIGNMENT;
    if (const auto known = by_line_.find(line); known != by_line_.end())
        return *known->second;

    CheckedObject &object = found_.emplace_back();
    look_up(object, address);
    object.index = std::min(planned_.size() + found_.size() - 1, Origin::last_object);
    Note &note = notes_[&object];
    if (note.state == State::live || note.state == State::freed) {
        note.name = format("the allocation at {:#x}", object.start);
        object.is_shared = true;
        object.is_watched = checks_.has(Checks::races);
        return object;
    }
    // This may be the work-item's own stack, which the next work-item uses again.
    note.name = note.state == State::null ? "a null pointer" : "a stored pointer";
    const auto [first, is_new] = boundless_.try_emplace(note.state, &object);
    if (!is_new) {
        notes_.erase(&object);
        found_.pop_back();
    }
    return *(by_line_[line] = first->second);
}

void CheckedObjects::locate(CheckedObject &variable, uintptr_t address) {
    if (std::exchange(variable.start, address) != address)
        by_start_[address] = &variable;
}

const CheckedObject *CheckedObjects::with_index(uint64_t index) const {
    if (index >= std::min(planned_.size() + found_.size(), Origin::last_object))
        return nullptr;
    return index < planned_.size() ? &planned_[index] : &found_[index - planned_.size()];
}

std::string CheckedObjects::describe(const CheckedObject &object, uint64_t offset,
                                     uint64_t size) const {
    const Note &note = notes_.at(&object);
    if (note.state == State::of_host || note.state == State::unmapped)
        return format("{} at address {:#x}, through {}", bytes(size), object.start + offset,
                      note.name);
    return format("{} at offset {} of {}", bytes(size), static_cast<int64_t>(offset), note.name);
}

std::string CheckedObjects::explain(const CheckedObject &object, uint64_t offset, uint64_t size,
                                    const CheckPlan::Site &site) const {
    const bool reads =
        site.kind == CheckPlan::Site::read || site.kind == CheckPlan::Site::atomic_read;
    const char *verb = reads ? "read" : "write";
    const std::string what = describe(object, offset, size);
    const auto is_within = [&](uint64_t limit) { return offset < limit && size <= limit - offset; };
    switch (notes_.at(&object).state) {
    case State::null: return format("{} through a null pointer: {}", verb, what);
    case State::freed: return format("{} of freed memory: {}", verb, what);
    case State::unmapped: return format("{} of unmapped memory: {}", verb, what);
    default: break;
    }
    if (!is_within(object.size))
        return format("{} out of bounds: {}, which has {}", verb, what, bytes(object.size));
    if (!reads && !is_within(object.writable_size))
        return format("write to read-only memory: {}", what);
    return format("misaligned {}: {}, for a type that is aligned to {}", verb, what,
                  site.alignment);
}

} // namespace pinion::emulator
