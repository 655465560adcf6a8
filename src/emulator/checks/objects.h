// The memory that one thread's part of a checked launch can point at.
#pragma once

#include "emulator/checks/tracked_memory.h"
#include "formats/check_interface.h"
#include "formats/check_plan.h"

#include <span>
#include <unordered_map>

namespace pinion::emulator {

class Context;

class CheckedObjects {
public:
    /// `bound` has the arguments as the kernel gets them.
    CheckedObjects(Context &context, Checks checks, const CheckPlan::Kernel &kernel,
                   const core::Arguments &arguments, const pinion_argument *bound);

    CheckedObject *planned() { return planned_.data(); }
    /// Makes local memory uninitialised again.
    void begin_group();

    // These two are CheckInterface's.
    const CheckedObject &find(uintptr_t address);
    void locate(CheckedObject &variable, uintptr_t address);

    bool is_local(const CheckedObject &object) const {
        return &object >= planned_.data() && &object < planned_.data() + planned_.size() &&
               is_local_[static_cast<size_t>(&object - planned_.data())];
    }
    /// Null for Origin::last_object.
    const CheckedObject *with_index(uint64_t index) const;

    /// As in "4 bytes at offset 16 of argument 'x'".
    std::string describe(const CheckedObject &object, uint64_t offset, uint64_t size) const;
    std::string name_of(const CheckedObject &object) const { return notes_.at(&object).name; }
    /// Says what is wrong with an access that a kernel has refused to make.
    std::string explain(const CheckedObject &object, uint64_t offset, uint64_t size,
                        const CheckPlan::Site &site) const;

private:
    enum class State : uint8_t { live, freed, null, unmapped, of_host };
    struct Note {
        std::string name;
        State state = State::live;
        TrackedMemory::Shared block;
    };

    void bind(CheckedObject &object, const core::ArgumentView &argument,
              const pinion_argument &bound);
    void make_local(CheckedObject &object);
    void look_up(CheckedObject &object, uintptr_t address);
    void choose_watched(const CheckPlan::Kernel &kernel);

    Context &context_;
    const Checks checks_;
    std::vector<CheckedObject> planned_;
    std::vector<bool> is_local_;
    std::deque<CheckedObject> found_;
    std::unordered_map<const CheckedObject *, Note> notes_;
    std::map<uintptr_t, const CheckedObject *> by_start_;
    std::map<State, const CheckedObject *> boundless_;             // one for each of those states
    std::unordered_map<uintptr_t, const CheckedObject *> by_line_; // for addresses in no block
    std::deque<std::vector<uint8_t>> local_bits_;
};

} // namespace pinion::emulator
