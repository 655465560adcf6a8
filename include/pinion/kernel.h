/* The contract between the emulator and the kernels it runs.
 *
 * A program is an x86-64 shared object that describes its kernels with PINION_PROGRAM. pinion-cc
 * makes one from OpenCL C; so does `cc -shared -fPIC` from plain C or C++ like this:
 *
 *     static void twice(const pinion_argument *arguments, const pinion_work_group *group) {
 *         float *x = arguments[0].address;
 *         for (size_t i = 0; i < group->local_size[0]; ++i)
 *             x[group->first_item[0] + i] *= 2;
 *     }
 *     static const pinion_parameter parameters[] = {{"x", "float*", PINION_PARAMETER_GLOBAL, 0}};
 *     PINION_PROGRAM({.name = "twice", .run = twice, .parameters = parameters,
 *                     .parameter_count = 1});
 *
 * Hand the file's bytes to piProgramCreateWithBinary. Each program gets a private copy of the
 * object, global variables included. */
#ifndef PINION_KERNEL_H
#define PINION_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* The version of this contract, recorded in every program. */
#define PINION_KERNEL_ABI_VERSION 1

/* The alignment of buffers that the emulator allocates, and of local and private memory. */
#define PINION_KERNEL_ALIGNMENT 128

/* The stack that a kernel may use, on whichever thread runs it. */
#define PINION_KERNEL_STACK_SIZE ((size_t)4 << 20)

typedef enum pinion_parameter_kind {
    PINION_PARAMETER_VALUE = 0,    /* a scalar, vector or struct */
    PINION_PARAMETER_GLOBAL = 1,   /* a buffer or a USM pointer */
    PINION_PARAMETER_CONSTANT = 2, /* the same, only read */
    PINION_PARAMETER_LOCAL = 3,    /* memory of one work-group, sized by the caller */
    PINION_PARAMETER_IMAGE = 4,
    PINION_PARAMETER_SAMPLER = 5,
} pinion_parameter_kind;

typedef struct pinion_parameter {
    const char *name;
    /* In OpenCL C, such as "uint", "float4*" or "image2d_t". A note may follow for each
     * pinion_type_flag: ";aliased", ";signless" or ";unresolved". */
    const char *type_name;
    uint32_t kind; /* a pinion_parameter_kind */
    uint32_t size; /* bytes of a by-value parameter, else 0 */
} pinion_parameter;

/* One argument of a launch. By the parameter's kind, `address` is:
 *
 *     VALUE              the value, aligned to 16 bytes, read-only and shared by all work-groups
 *     GLOBAL, CONSTANT   the buffer's first byte, the USM pointer, or null
 *     LOCAL              this work-group's block, uninitialised
 *     IMAGE              a pinion_image
 *     SAMPLER            a pinion_sampler
 *
 * `size` counts the bytes there. It is 0 for a USM pointer. */
typedef struct pinion_argument {
    void *address;
    size_t size;
} pinion_argument;

/* Pixel (x, y, z) is at pixels + x * pixel_size + y * row_pitch + z * slice_pitch. An array's layer
 * is the last coordinate that it uses: y in a 1D array, and z in a 2D one. */
typedef struct pinion_image {
    void *pixels;
    size_t row_pitch;
    size_t slice_pitch;
    uint32_t extent[3]; /* in pixels; 1 in a dimension that the image lacks */
    uint32_t pixel_size;
    uint32_t channel_order; /* a pi_image_channel_order */
    uint32_t channel_type;  /* a pi_image_channel_type */
} pinion_image;

typedef struct pinion_sampler {
    uint32_t normalized; /* whether coordinates run from 0 to 1 */
    uint32_t addressing; /* a pi_sampler_addressing_mode */
    uint32_t filter;     /* a pi_sampler_filter_mode */
} pinion_sampler;

/* One work-group and the grid around it. An unused dimension has size 1 and index 0. */
typedef struct pinion_work_group {
    size_t first_item[3]; /* the global ID of this group's first work-item, offset included */
    size_t local_size[3];
    size_t group_id[3];
    size_t group_count[3];
    size_t global_size[3];
    size_t global_offset[3];
    void *local_memory;   /* the kernel's local_memory_size bytes, uninitialised */
    void *private_memory; /* its private_memory_size bytes for each work-item, uninitialised */
    uint32_t dimensions;
} pinion_work_group;

/* Runs every work-item of one group, and so needs no barrier: it ends one loop over the work-items
 * and begins the next. Groups run in any order, on several threads at once, with rounding to
 * nearest, denormals kept and floating-point traps off. It must neither throw nor call PI. */
typedef void (*pinion_kernel_function)(const pinion_argument *arguments,
                                       const pinion_work_group *group);

/* A flag of a kernel that cannot tell how the grid is cut into groups: it uses `first_item` and
 * `local_size` only to list its work-items, and no local memory. The emulator then cuts the grid
 * as it sees fit, into boxes that may differ in size. */
#define PINION_KERNEL_IGNORES_GROUPS 1u
/* The size of the kernel's sub-groups, up to 128, for clients that ask. With none it is 1. */
#define PINION_KERNEL_SUB_GROUPS_OF(size) ((uint32_t)(size) << 8)
/* The kernel's source asked for that size. */
#define PINION_KERNEL_REQUIRES_SUB_GROUP_SIZE 2u
/* A hint that the kernel goes through memory along dimension 1, so that the emulator should make
 * boxes long in that dimension, and run neighbouring groups along it. */
#define PINION_KERNEL_ROWS_ALONG_DIMENSION_1 4u
/* A hint that the kernel goes through memory along both dimensions, as a transposition does. */
#define PINION_KERNEL_PREFERS_SQUARES 8u

typedef struct pinion_kernel_descriptor {
    const char *name;
    pinion_kernel_function run;
    const pinion_parameter *parameters;
    uint32_t parameter_count;
    uint32_t flags;
    size_t local_memory_size;
    size_t private_memory_size;
    size_t required_local_size[3]; /* all 0 if any size will do */
} pinion_kernel_descriptor;

/* Exported as PINION_PROGRAM_SYMBOL. */
typedef struct pinion_program_descriptor {
    const pinion_kernel_descriptor *kernels;
    size_t kernel_count;
} pinion_program_descriptor;

/* The contents of PINION_TARGET_SECTION, which the emulator checks before any of the code runs. */
typedef struct pinion_program_target {
    uint32_t abi_version;
    char features[508]; /* what the processor must have, such as "avx2 fma" */
} pinion_program_target;

#define PINION_PROGRAM_SYMBOL "pinion_program_kernels"
#define PINION_TARGET_SECTION ".pinion.target"

/* Describes a program. Use it once, at file scope, with a pinion_kernel_descriptor initialiser for
 * each kernel. It records the processor features that the file is compiled for. */
/* clang-format off */
#define PINION_PROGRAM(...)                                                    \
    static const pinion_kernel_descriptor pinion_kernels_[] = {__VA_ARGS__};   \
    __attribute__((used, retain, section(PINION_TARGET_SECTION)))              \
    static const pinion_program_target pinion_target_ = {                      \
        PINION_KERNEL_ABI_VERSION, PINION_CPU_FEATURES(PINION_IF_ENABLED_)};   \
    PINION_EXTERN_ __attribute__((visibility("default")))                      \
    const pinion_program_descriptor pinion_program_kernels = {                 \
        pinion_kernels_, sizeof pinion_kernels_ / sizeof *pinion_kernels_}

/* The features beyond plain x86-64 that a program may need, each with its compiler macro. */
#define PINION_CPU_FEATURES(X) \
    X("sse3", __SSE3__) X("ssse3", __SSSE3__) X("sse4.1", __SSE4_1__) X("sse4.2", __SSE4_2__) \
    X("popcnt", __POPCNT__) X("avx", __AVX__) X("avx2", __AVX2__) X("fma", __FMA__) \
    X("f16c", __F16C__) X("bmi", __BMI__) X("bmi2", __BMI2__) X("lzcnt", __LZCNT__) \
    X("movbe", __MOVBE__) X("avx512f", __AVX512F__) X("avx512bw", __AVX512BW__) \
    X("avx512cd", __AVX512CD__) X("avx512dq", __AVX512DQ__) X("avx512vl", __AVX512VL__) \
    X("avx512vbmi", __AVX512VBMI__) X("avx512vbmi2", __AVX512VBMI2__) \
    X("avx512vnni", __AVX512VNNI__) X("avx512bitalg", __AVX512BITALG__) \
    X("avx512vpopcntdq", __AVX512VPOPCNTDQ__)
/* clang-format on */

/* Expands to `name " "` if `macro` is defined as 1, else to "". Pasting a 1 makes a macro that adds
 * an argument, which moves the name into second place. */
#define PINION_IF_ENABLED_(name, macro) PINION_IF_ONE_(macro, name " ")
#define PINION_IF_ONE_(value, text) PINION_SECOND_(PINION_SHIFT_##value text, "", )
#define PINION_SHIFT_1 ,
#define PINION_SECOND_(...) PINION_SECOND_OF_(__VA_ARGS__)
#define PINION_SECOND_OF_(first, second, ...) second

#ifdef __cplusplus
#define PINION_EXTERN_ extern "C"
#else
#define PINION_EXTERN_
#endif

#endif
