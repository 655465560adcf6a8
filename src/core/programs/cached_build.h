// Building through the persistent cache, which serves every backend, and the one rule for whether a
// build is current.
#pragma once

#include "core/objects/context.h"
#include "core/programs/module.h"

namespace pinion::core {

/// Among the options, this makes one build neither read nor write the cache.
inline constexpr std::string_view no_cache_option = "-pinion-no-cache";

/// What a build depended on, besides its code and options.
struct Provenance {
    std::string identity; // the device's build_identity, or empty if nothing was compiled
    std::string inputs;   // a serialised BuildInputs

    /// Whether the same build would give the same result now. Every cache uses this one test.
    bool is_current(const Device &device) const;
};

template <class Result>
struct Built {
    Result result;
    std::shared_ptr<const Provenance> provenance; // null if the result must not be reused
};

/// These call Context::build and Context::compile unless the cache has the result. The compiler's
/// messages go to `log`, also on failure.
Built<std::unique_ptr<Module>> cached_build(Context &context, Device &device, const Code &code,
                                            const std::string &options, std::string &log);
Built<std::string> cached_compile(Context &context, Device &device, const Code &code,
                                  const std::string &options, std::string &log);

/// Whether the options of a link ask for a library.
bool creates_library(std::string options);
/// A library only gathers its objects. This throws for the options that their link would refuse.
void check_library_options(Context &context, Device &device, const Code &objects,
                           std::string options, std::string &log);

} // namespace pinion::core
