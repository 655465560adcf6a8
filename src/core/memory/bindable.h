// Objects that piKernelSetArg receives as bare bytes.
#pragma once

#include "core/objects/context.h"

namespace pinion::core {

/// A memory object or a sampler. Each is listed while it lives, so that a value that may or may not
/// be a handle can be looked up without being followed.
class Bindable : public ContextObject {
public:
    /// The object with that handle, or null.
    static Ref<Bindable> find(const void *handle);

    /// Unlike its address, this is never reused.
    uint64_t identity() const { return identity_; }

protected:
    Bindable(const Kind &kind, Context &context);
    ~Bindable() override;

private:
    uint64_t identity_;
};

} // namespace pinion::core
