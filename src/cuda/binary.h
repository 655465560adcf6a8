// NVIDIA's three kinds of binary: PTX, a cubin, and a fatbin that holds several of either.
#pragma once

#include "gpu/kernel_list.h"

namespace pinion::cuda {

/// The code for one architecture.
struct Variant {
    enum class Scope : uint8_t { later_ones, family, exact };

    bool is_ptx;
    unsigned architecture; // 90 for sm_90
    Scope scope;           // of the devices that it also runs on
    std::string_view code; // empty if it is compressed

    bool runs_on(unsigned device) const;
    std::string name() const;
};

/// Throws PI_ERROR_INVALID_BINARY for anything else, and for a binary that is cut short.
std::vector<Variant> variants_of(std::string_view binary);

/// Returns nothing if the code is compressed, or records its parameters in an unknown form.
std::optional<gpu::KernelList> kernels_of(const Variant &variant);

} // namespace pinion::cuda
