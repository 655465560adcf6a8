// Kernels in plain C, written against kernel.h.
#include <pinion/kernel.h>

#include <float.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define KERNEL(name)                                   \
    static void name(const pinion_argument *arguments, \
                     __attribute__((unused)) const pinion_work_group *group)

KERNEL(scale) {
    float *values = arguments[0].address;
    for (size_t i = 0; i < group->local_size[0]; ++i)
        values[group->first_item[0] + i] *= *(const float *)arguments[1].address;
}

KERNEL(count_launches) {
    static int launches;
    *(int *)arguments[0].address = ++launches;
}

KERNEL(measure) {
    size_t *out = arguments[0].address;
    const pinion_image *image = arguments[1].address;
    const char *last = (char *)image->pixels + (image->extent[1] - 1) * image->row_pitch;
    out[0] = arguments[0].size;
    out[1] = image->extent[0];
    out[2] = image->extent[1];
    out[3] = (size_t)last[(image->extent[0] - 1) * image->pixel_size];
}

// Each group waits until all have arrived, so this ends only if they run at once.
KERNEL(meet) {
    atomic_int *arrived = arguments[0].address;
    ++*arrived;
    for (int waited = 0; *arrived < (int)group->group_count[0] && waited < 300000; ++waited)
        usleep(100);
    arrived[1 + group->group_id[0]] = *arrived;
}

// The same for two launches, each of which counts itself if it has seen the other.
KERNEL(meet_another) {
    atomic_int *arrived = arguments[0].address;
    ++*arrived;
    for (int waited = 0; *arrived < 2 && waited < 300000; ++waited)
        usleep(100);
    arrived[1] += *arrived == 2;
}

KERNEL(nap) {
    const unsigned microseconds = *(const unsigned *)arguments[0].address;
    if (microseconds != 0)
        usleep(microseconds);
}

KERNEL(halve_least_normal) {
    const volatile float least = FLT_MIN;
    ((float *)arguments[0].address)[group->first_item[0]] = least / 2;
}

KERNEL(use_the_stack) {
    volatile char large[PINION_KERNEL_STACK_SIZE - 4096];
    for (size_t i = sizeof large; i > 0; i -= 1024)
        large[i - 1] = 1;
    ((float *)arguments[0].address)[group->first_item[0]] = large[sizeof large - 1];
}

#define OUT {"out", "void*", PINION_PARAMETER_GLOBAL, 0}
static const pinion_parameter with_factor[] = {
    OUT, {"factor", "float", PINION_PARAMETER_VALUE, sizeof(float)}};
static const pinion_parameter with_image[] = {OUT,
                                              {"image", "image2d_t", PINION_PARAMETER_IMAGE, 0}};

PINION_PROGRAM({"scale", scale, with_factor, 2, PINION_KERNEL_IGNORES_GROUPS},
               {"count_launches", count_launches, with_factor, 1},
               {"measure", measure, with_image, 2}, {"meet", meet, with_factor, 1},
               {"meet_another", meet_another, with_factor, 1}, {"nap", nap, with_factor, 1},
               {"halve_least_normal", halve_least_normal, with_factor, 1},
               {"use_the_stack", use_the_stack, with_factor, 1});
