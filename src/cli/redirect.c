/* What `pinion exec` puts in LD_AUDIT. DPC++ opens its plugins by fixed names in its own folder,
 * and the dynamic linker lets this library change such a name. Nothing else in the process is
 * touched, and since it has a namespace of its own, it needs only libc. See rtld-audit(7). */
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { cannot_run = 126 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_dpcpp(const char *path) {
    return starts_with(basename(path), "libsycl.so") ||
           starts_with(basename(path), "libsycl-preview.so");
}

static bool is_another_runtime(const char *path) {
    const char *version = strstr(basename(path), ".so.");
    if (is_dpcpp(path))
        return version && strtol(version + strlen(".so."), NULL, 10) != 7;
    return starts_with(basename(path), "libacpp-rt.so") ||
           starts_with(basename(path), "libhipSYCL-rt.so");
}

unsigned la_version(unsigned version) {
    return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie) {
    (void)lmid, (void)cookie;
    if (is_another_runtime(map->l_name)) {
        dprintf(STDERR_FILENO,
                "pinion: %s uses %s, a SYCL runtime that does not speak PI 15. Build it with "
                "DPC++ 2024.2, whose runtime is libsycl.so.7.\n",
                program_invocation_name, map->l_name);
        _exit(cannot_run);
    }
    return 0;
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
