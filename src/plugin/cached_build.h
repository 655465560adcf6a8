// Building through the persistent cache, which serves every backend.
#pragma once

#include "plugin/context.h"
#include "plugin/module.h"

namespace pinion::plugin {

/// Among the options, this makes one build neither read nor write the cache.
inline constexpr std::string_view no_cache_option = "-pinion-no-cache";

/// As Context's `build` and `compile`. The messages go to `log`, also when these throw.
std::unique_ptr<Module> cached_build(Context &context, Device &device, const Code &code,
                                     const std::string &options, std::string &log);
std::string cached_compile(Context &context, Device &device, const Code &code,
                           const std::string &options, std::string &log);

} // namespace pinion::plugin
