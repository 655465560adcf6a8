/* How the CUDA and HIP plugins launch the kernels that pinion-cc makes for a GPU.
 *
 * A program is PTX or an AMD code object. Its variable PINION_GPU_MANIFEST_SYMBOL lists the
 * kernels, as docs/formats.md describes. By the kind of a parameter, a kernel's entry point takes:
 *
 *     VALUE              the value
 *     GLOBAL, CONSTANT   a device address
 *     LOCAL              a uint32_t: the block's offset in the launch's dynamic shared memory
 *     IMAGE              a pinion_gpu_image
 *     SAMPLER            a pinion_sampler
 *
 * After those comes one more parameter, a pinion_gpu_grid.
 *
 * Version 2 lets a kernel assume two more things. Its first LOCAL block is at offset 0, unless its
 * own variables are there. And its grid is rounded up only in the dimensions that the manifest says
 * it asks about; in the others, a grid may be run as several launches. */
#ifndef PINION_GPU_KERNEL_H
#define PINION_GPU_KERNEL_H

#include "kernel.h"

/* The versions of this contract, one of which each manifest records. The plugins take them all, and
 * pinion-cc writes the latest. */
#define PINION_GPU_ABI_VERSION 1
#define PINION_GPU_LATEST_ABI_VERSION 2
#define PINION_GPU_MANIFEST_SYMBOL "pinion_manifest"

/* Image arrays and image buffers are always in linear memory. */
typedef struct pinion_gpu_image {
    pinion_image image;
    uint64_t surface; /* the surface object of an array, or 0 for pixels in linear memory */
} pinion_gpu_image;

/* An unused dimension has size 1 and offset 0. A kernel that ignores groups may be launched with
 * more threads than `global_size` asks for, and those do nothing. */
typedef struct pinion_gpu_grid {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint32_t local_size[3];
    uint32_t group_count[3];
    uint32_t dimensions;
} pinion_gpu_grid;

#endif
