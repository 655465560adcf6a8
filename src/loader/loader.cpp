// The C interface of the loader.
#include "loader/opened_plugin.h"
#include "support/error.h"
#include "support/settings.h"

#include <cstring>
#include <deque>
#include <memory>

using namespace pinion;

struct pinion_loader {
    std::deque<loader::OpenedPlugin> plugins;
};

pi_result pinion_loader_open(const pinion_loader_options *options, pinion_loader **loader) {
    return guarded(__func__, [&] {
        if (!loader)
            fail(PI_ERROR_INVALID_VALUE, "loader is null");
        if (options && options->size < sizeof *options)
            fail(PI_ERROR_INVALID_VALUE, "options->size is {}, but must be at least {}",
                 options->size, sizeof *options);
        const std::string list =
            options && options->plugins ? options->plugins : setting("PINION_PLUGINS").value_or("");
        auto opened = std::make_unique<pinion_loader>();
        for (loader::Candidate &candidate : loader::find_candidates(list))
            opened->plugins.emplace_back(std::move(candidate));
        *loader = opened.release();
    });
}

void pinion_loader_close(pinion_loader *loader) {
    delete loader;
}

size_t pinion_loader_count(const pinion_loader *loader) {
    return loader ? loader->plugins.size() : 0;
}

const pinion_plugin *pinion_loader_get(const pinion_loader *loader, size_t index) {
    return index < pinion_loader_count(loader) ? &loader->plugins[index].record() : nullptr;
}

const pinion_plugin *pinion_loader_find(const pinion_loader *loader, const char *name) {
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader, i); ++i)
        if (plugin->pi && name && std::strcmp(plugin->name, name) == 0)
            return plugin;
    return nullptr;
}

const char *pinion_last_error(void) {
    return last_error().message;
}
