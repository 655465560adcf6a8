/* What `pinion exec` puts in LD_AUDIT. DPC++ 2024 opens its plugins by fixed names in its own
 * folder, and the dynamic linker lets this library change such a name. Since it has a namespace of
 * its own, it needs only libc. See rtld-audit(7). */
#include "sycl_images.h"

#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { cannot_run = 126, libsycl_with_pi = 7 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_dpcpp(const char *path) {
    return starts_with(basename(path), "libsycl.so") ||
           starts_with(basename(path), "libsycl-preview.so");
}

/* The N of libsycl.so.N, or 0 for any other file. */
static long libsycl_version(const char *path) {
    const char *version = strstr(basename(path), ".so.");
    return is_dpcpp(path) && version ? strtol(version + strlen(".so."), NULL, 10) : 0;
}

static bool is_unsupported_runtime(const char *path) {
    const long version = libsycl_version(path);
    return (version != 0 && version < libsycl_with_pi) ||
           starts_with(basename(path), "libacpp-rt.so") ||
           starts_with(basename(path), "libhipSYCL-rt.so");
}

/* Over PI, DPC++ sees all of a plugin's devices, and its selector picks one by its index. Over
 * OpenCL, the platform lists that one alone, so the index must become 0. This namespace's setenv
 * would not reach the program's, but both see the same strings. */
static void select_the_only_device(void) {
    char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
    const char *index = getenv("PINION_ICD_DEVICE");
    if (selector && index && *index && starts_with(selector, "opencl:") &&
        strcmp(selector + strlen("opencl:"), index) == 0)
        memcpy(selector + strlen("opencl:"), "0", sizeof "0");
}

/* Otherwise the device has another vendor's driver, which may run what Pinion's cannot. */
static bool is_driver_ours(void) {
    const char *plugin = getenv("PINION_SYCL_PLUGIN"), *driver = getenv("OCL_ICD_FILENAMES");
    return plugin && driver && strcmp(plugin, driver) == 0;
}

unsigned la_version(unsigned version) {
    return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie) {
    (void)lmid, (void)cookie;
    if (is_unsupported_runtime(map->l_name)) {
        dprintf(STDERR_FILENO,
                "pinion: %s uses %s, a SYCL runtime that Pinion does not support. Build it with "
                "DPC++ 2024.2 or later.\n",
                program_invocation_name, map->l_name);
        _exit(cannot_run);
    }
    if (libsycl_version(map->l_name) > libsycl_with_pi)
        select_the_only_device();
    if (!is_driver_ours())
        return 0;
    warn_unless_spirv(map->l_name);
    return is_dpcpp(map->l_name)                                   ? LA_FLG_BINDFROM
           : starts_with(basename(map->l_name), "libur_loader.so") ? LA_FLG_BINDTO
                                                                   : 0;
}

/* Hears of each call that DPC++ 2025 binds to Unified Runtime. */
uintptr_t la_symbind64(Elf64_Sym *sym, unsigned ndx, uintptr_t *refcook, uintptr_t *defcook,
                       unsigned *flags, const char *name) {
    (void)ndx, (void)refcook, (void)defcook, (void)flags;
    return strcmp(name, "urDeviceSelectBinary") == 0 ? prefer_spirv(sym->st_value) : sym->st_value;
}

/* Loads our plugin in place of DPC++'s OpenCL one, which is given SPIR-V, and hides its others. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    const struct link_map *asker = (const struct link_map *)*cookie;
    char *plugin = getenv("PINION_SYCL_PLUGIN");
    if (flag != LA_SER_ORIG || !plugin || !is_dpcpp(asker->l_name) ||
        !starts_with(basename(name), "libpi_"))
        return (char *)name;
    return strcmp(basename(name), "libpi_opencl.so") == 0 ? plugin : NULL;
}
