#include "loader/opened_plugin.h"

#include "formats/shared_library.h"
#include "support/error.h"
#include "support/log.h"
#include "support/plugin_version.h"

#include <optional>

namespace pinion::loader {
namespace {

// A plugin of another PI version may have a longer table, which piPluginInit fills before its
// version can be checked.
struct PaddedPlugin {
    pi_plugin plugin{_PI_H_VERSION_STRING, _PI_H_VERSION_STRING, nullptr, {}, {}};
    void *padding[1024]{};
};

template <class... Args>
pi_result unsupported(Args... /*arguments*/) {
    return PI_ERROR_UNSUPPORTED_FEATURE;
}

// Foreign plugins leave out what they do not implement.
void fill_null_slots(pi_function_table &table) {
#define PI_FUNCTION(name, parameters) \
    if (!table.name)                  \
        table.name = unsupported;
#include <pinion/pi_functions.def>
#undef PI_FUNCTION
}

} // namespace

OpenedPlugin::OpenedPlugin(Candidate candidate) : candidate_(std::move(candidate)) {
    record_.verdict = open();
    record_.name = candidate_.name.c_str();
    record_.path = candidate_.path.c_str();
    record_.reason = reason_.c_str();
    record_.version = version_.c_str();
    log("loader", "{}: {}", candidate_.path, record_.pi ? "loaded" : record_.reason);
}

OpenedPlugin::~OpenedPlugin() {
    // Intel's plugins read piTearDown's parameter as a pointer to an int, so it must not be null.
    if (int parameter = 0; record_.pi)
        table_.piTearDown(&parameter);
}

pinion_verdict OpenedPlugin::open() {
    if (!candidate_.why_missing.empty()) {
        reason_ = candidate_.why_missing;
        return PINION_PLUGIN_NOT_FOUND;
    }
    std::optional<SharedLibrary> library;
    try {
        library.emplace(candidate_.path);
    } catch (const Error &error) {
        reason_ = error.what();
        return PINION_PLUGIN_NOT_LOADABLE;
    }
    const auto init = library->find<decltype(piPluginInit)>("piPluginInit");
    if (!init) {
        reason_ = "the library does not export piPluginInit";
        return PINION_PLUGIN_NOT_A_PLUGIN;
    }

    library->pin();
    const auto padded = std::make_unique<PaddedPlugin>();
    pi_result result = PI_SUCCESS;
    try {
        result = init(&padded->plugin);
    } catch (...) {
        reason_ = format("piPluginInit threw: {}", failure_of(std::current_exception()).message);
        return PINION_PLUGIN_INIT_FAILED;
    }
    // A plugin that does not write PluginVersion is taken to accept ours, as it is under DPC++.
    const std::string_view version = version_text(padded->plugin.PluginVersion);
    if (!is_our_pi_version(version)) {
        version_ = version;
        reason_ = format("the plugin speaks PI '{}', not " _PI_H_VERSION_STRING, version);
        return PINION_PLUGIN_WRONG_VERSION;
    }
    if (result != PI_SUCCESS) {
        reason_ = format("piPluginInit failed with code {}", pi_int32{result});
        return PINION_PLUGIN_INIT_FAILED;
    }

    version_ = version;
    table_ = padded->plugin.PiFunctionTable;
    fill_null_slots(table_);
    record_.pi = &table_;
    if (const auto ext = library->find<decltype(pinionPluginExtensions)>("pinionPluginExtensions"))
        record_.ext = ext();
    return PINION_PLUGIN_LOADED;
}

} // namespace pinion::loader
