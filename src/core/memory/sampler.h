#pragma once

#include "core/memory/bindable.h"

#include <pinion/kernel.h>

namespace pinion::core {

/// In the form that kernels from pinion-cc read.
struct SamplerState : pinion_sampler {};

class Sampler : public Bindable {
public:
    static constexpr Kind kind{"sampler", PI_ERROR_INVALID_SAMPLER};

    Sampler(Context &context, const SamplerState &state) : Bindable(kind, context), state_(state) {}

    const SamplerState &state() const { return state_; }

private:
    SamplerState state_;
};

} // namespace pinion::core
