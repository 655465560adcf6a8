#include "sycl_images.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Unified Runtime's ur_device_binary_t. */
struct device_binary {
    int structure_type;
    const void *next;
    const char *target;
};

typedef int select_function(void *device, const struct device_binary *binaries, uint32_t count,
                            uint32_t *selected);

static select_function *original_select;

static bool is_spirv_target(const char *target) {
    return strcmp(target, "spir64") == 0 || strncmp(target, "spir64-", strlen("spir64-")) == 0;
}

static bool read_exactly(int file, void *bytes, size_t size, size_t offset) {
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* The names of an ELF file's sections, each with a terminator, for the caller to free. Or null. */
static char *section_names(int file, size_t *size) {
    Elf64_Ehdr header;
    Elf64_Shdr table;
    if (!read_exactly(file, &header, sizeof header, 0) || header.e_shstrndx == SHN_UNDEF ||
        !read_exactly(file, &table, sizeof table,
                      header.e_shoff + header.e_shstrndx * sizeof table) ||
        table.sh_size > UINT16_MAX)
        return NULL;
    char *names = calloc(table.sh_size + 1, 1);
    *size = names && read_exactly(file, names, table.sh_size, table.sh_offset) ? table.sh_size : 0;
    return names;
}

void warn_unless_spirv(const char *path) {
    static const char prefix[] = "__CLANG_OFFLOAD_BUNDLE__sycl-"; /* and then the target */
    const int file = open(*path ? path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    size_t size = 0;
    char *names = section_names(file, &size);
    close(file);
    const char *target = NULL;
    for (size_t at = 0; at < size && !(target && is_spirv_target(target));
         at += strlen(names + at) + 1)
        if (strncmp(names + at, prefix, strlen(prefix)) == 0)
            target = names + at + strlen(prefix);
    if (target && !is_spirv_target(target))
        dprintf(STDERR_FILENO,
                "pinion: the kernels of %s were only built ahead of time, for %s, and so cannot "
                "run. Add spir64 to -fsycl-targets.\n",
                *path ? path : program_invocation_name, target);
    free(names);
}

/* The runtime's error codes differ between releases, so the original words the refusal. */
static int select_spirv(void *device, const struct device_binary *binaries, uint32_t count,
                        uint32_t *selected) {
    for (*selected = 0; *selected < count; ++*selected)
        if (is_spirv_target(binaries[*selected].target))
            return 0;
    if (count == 0)
        return original_select(device, binaries, count, selected);
    const struct device_binary unfit = {binaries->structure_type, NULL, "none"};
    return original_select(device, &unfit, 1, selected);
}

uintptr_t prefer_spirv(uintptr_t select_binary) {
    original_select = (select_function *)select_binary;
    return (uintptr_t)select_spirv;
}
