// The objects that can be a kernel's arguments.
#pragma once

#include "core/objects/context.h"

namespace pinion::core {

/// A memory object or a sampler. A client passes one to a kernel as bare bytes, which could equally
/// be a number. So all live ones are in a table, where such bytes are looked up and never followed.
class Bindable : public ContextObject {
public:
    /// The object with that handle, or null. `handle` may be any bits at all.
    static Ref<Bindable> find(Front front, const void *handle);

    /// A serial number. Unlike the object's address, it is never reused.
    uint64_t identity() const { return identity_; }

    /// Whether the object that had this address and identity still exists.
    static bool exists(const Bindable *address, uint64_t identity);
    /// Changes whenever one is destroyed. Until it does, an answer of `exists` holds.
    static uint64_t epoch() { return epoch_.load(std::memory_order_relaxed); }

    PropertyList creation_properties;

protected:
    Bindable(const Kind &kind, Context &context);
    ~Bindable() override;

private:
    static inline constinit std::atomic<uint64_t> epoch_ = 0;

    uint64_t identity_;
};

} // namespace pinion::core
