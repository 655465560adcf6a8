// Samplers, which say how a kernel reads an image.
#pragma once

#include "core/memory/bindable.h"

#include <pinion/kernel.h>

namespace pinion::core {

/// A sampler's modes, laid out as kernels from pinion-cc read them.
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
