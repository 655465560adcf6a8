/* Finds plugins, opens them and hands over their tables.
 *
 *     pinion_loader *loader;
 *     pinion_loader_open(NULL, &loader);
 *     const pinion_plugin *emulator = pinion_loader_find(loader, "emulator");
 *     emulator->pi->piPlatformsGet(1, &platform, NULL);
 *
 * A loader does not change once it is open, so any thread may read it. */
#ifndef PINION_LOADER_H
#define PINION_LOADER_H

#include "pi.h"
#include "pi_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_loader pinion_loader;

typedef struct pinion_loader_options {
    size_t size; /* sizeof(pinion_loader_options) */
    /* Plugin names ("emulator"), files and folders of libpi_*.so files, separated by colons.
     * Null means PINION_PLUGINS or, when that is unset, the plugins installed beside the loader. */
    const char *plugins;
} pinion_loader_options;

typedef enum pinion_verdict {
    PINION_PLUGIN_LOADED = 0,
    PINION_PLUGIN_NOT_FOUND = 1,     /* no such file, or a folder with no plugin */
    PINION_PLUGIN_NOT_LOADABLE = 2,  /* not a shared library, or it needs one that is missing */
    PINION_PLUGIN_NOT_A_PLUGIN = 3,  /* a library with no piPluginInit */
    PINION_PLUGIN_WRONG_VERSION = 4, /* it speaks another version of PI */
    PINION_PLUGIN_INIT_FAILED = 5,
} pinion_verdict;

/* One candidate and what became of it. The loader owns it, and later releases may append fields. */
typedef struct pinion_plugin {
    const char *name; /* "emulator" for libpi_emulator.so */
    const char *path;
    pinion_verdict verdict;
    const char *reason;                /* why it was not loaded, else "" */
    const char *version;               /* as the plugin reports it, else "" */
    const pi_function_table *pi;       /* null unless loaded; no slot is null */
    const pinion_extension_table *ext; /* null unless loaded, and for a foreign plugin */
} pinion_plugin;

/* Tries each candidate, in order and once. One that fails gets a verdict and is no error. `options`
 * may be null. */
PINION_EXPORT pi_result pinion_loader_open(const pinion_loader_options *options,
                                           pinion_loader **loader);

/* Calls piTearDown on each loaded plugin, and frees the loader. Null is ignored. */
PINION_EXPORT void pinion_loader_close(pinion_loader *loader);

/* Counts the candidates, loaded or not. */
PINION_EXPORT size_t pinion_loader_count(const pinion_loader *loader);

/* Gives a candidate, or null past the last. */
PINION_EXPORT const pinion_plugin *pinion_loader_get(const pinion_loader *loader, size_t index);

/* Gives the first loaded plugin of that name, or null. */
PINION_EXPORT const pinion_plugin *pinion_loader_find(const pinion_loader *loader,
                                                      const char *name);

/* Gives the cause of this thread's latest failed pinion_ call, or "". The text lasts until the
 * thread's next failure. For a call through a plugin's table, use its piPluginGetLastError. */
PINION_EXPORT const char *pinion_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
