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
 * After those comes one more parameter, a pinion_gpu_grid. */
#ifndef PINION_GPU_KERNEL_H
#define PINION_GPU_KERNEL_H

#include "kernel.h"

/* The version of this contract, recorded in every manifest. */
#define PINION_GPU_ABI_VERSION 1
#define PINION_GPU_MANIFEST_SYMBOL "pinion_manifest"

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
