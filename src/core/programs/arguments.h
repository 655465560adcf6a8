// The arguments of a kernel. Each launch takes a copy.
#pragma once

#include "core/memory/bindable.h"

namespace pinion::core {

enum class ArgumentKind : uint8_t {
    unset,
    value,   // `size` bytes
    pointer, // the bytes are a USM pointer, or null
    local,   // `size` bytes for each work-group
    buffer,  // for these three, `object` is set
    image,
    sampler,
};

struct ArgumentView {
    ArgumentKind kind;
    size_t size = 0;
    const void *bytes = nullptr; // aligned to 16 once stored
    Bindable *object = nullptr;
    uint64_t serial = 0; // unique within a kernel to the call that set it; never 0

    void *pointer() const {
        void *result = nullptr;
        std::memcpy(static_cast<void *>(&result), bytes, sizeof result);
        return result;
    }
};

/// Whether an argument keeps its object alive. PI's do, and OpenCL's must not.
enum class Retention : uint8_t { held, borrowed };

/// A value: it copies the bytes, and a copy holds all the objects, even those that the original
/// borrows. Assigning to it reuses its memory.
class Arguments {
public:
    void resize(size_t count) { slots_.resize(count); }
    void clear() noexcept { slots_.clear(); }
    size_t size() const { return slots_.size(); }

    void set(size_t index, const ArgumentView &argument, Retention retention = Retention::held);
    void unset_all() noexcept {
        for (Slot &slot : slots_) {
            slot.kind = ArgumentKind::unset;
            slot.object.set(nullptr, Retention::held);
        }
    }

    ArgumentView operator[](size_t index) const {
        const Slot &slot = slots_[index];
        return {slot.kind, slot.size, blocks_.data() + slot.first_block, slot.object.get(),
                slot.serial};
    }

private:
    struct alignas(16) Block {
        std::byte bytes[16];
    };
    class BoundObject {
    public:
        BoundObject() = default;
        BoundObject(const BoundObject &other) { *this = other; }
        BoundObject &operator=(const BoundObject &other) { // NOLINT(*-self-assignment): it is safe
            set(other.object_, Retention::held);
            return *this;
        }

        Bindable *get() const { return object_; }
        void set(Bindable *object, Retention retention) noexcept {
            object_ = object;
            if (Bindable *held = retention == Retention::held ? object : nullptr;
                hold_.get() != held)
                hold_ = held ? *held : Ref<Bindable>();
        }

    private:
        Bindable *object_ = nullptr;
        Ref<Bindable> hold_;
    };
    struct Slot {
        BoundObject object;
        size_t size = 0;
        uint64_t serial = 0;
        uint32_t first_block = 0;
        uint16_t block_count = 0;
        ArgumentKind kind = ArgumentKind::unset;
    };

    std::vector<Slot> slots_;
    std::vector<Block> blocks_;
};

} // namespace pinion::core
