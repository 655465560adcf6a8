/* Buffers and images on a managed device, and the budget that they count against. See device.h. */
#ifndef PINION_MEMORY_H
#define PINION_MEMORY_H

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_memory pinion_memory;

/* For these two, `contents` are tightly packed, or null to leave the memory undefined. What the
 * budget has no room for gives PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE. */
PINION_EXPORT pi_result pinion_allocate(pinion_device *device, size_t size, const void *contents,
                                        pinion_memory **memory);
/* A `depth` of 0 makes a 2D image, and a `height` of 0 a 1D one. */
PINION_EXPORT pi_result pinion_allocate_image(pinion_device *device, pi_image_format format,
                                              size_t width, size_t height, size_t depth,
                                              const void *contents, pinion_memory **memory);
/* Gives `size` bytes of a buffer, from `offset` on, as a buffer of their own that keeps the whole
 * alive. Transfers, copies and fills take any view. A kernel takes one whose offset in the whole is
 * a multiple both of the size of the type that it points to and of the device's `view_alignment`.
 */
PINION_EXPORT pi_result pinion_memory_view(pinion_memory *memory, size_t offset, size_t size,
                                           pinion_memory **view);
/* Does not wait: enqueued work keeps what it uses. The block goes to the device's pool. */
PINION_EXPORT void pinion_memory_release(pinion_memory *memory);

PINION_EXPORT size_t pinion_memory_get_size(const pinion_memory *memory);
/* Lends the PI memory object. It then never goes to the pool, since other queues may use it. */
PINION_EXPORT pi_mem pinion_memory_get_handle(pinion_memory *memory);

/* ---- Pinned memory: the host's, which a GPU reads and writes directly ---- */

typedef struct pinion_pinned pinion_pinned;

/* Its contents are undefined, and it does not count against the budget. */
PINION_EXPORT pi_result pinion_allocate_pinned(pinion_device *device, size_t size,
                                               pinion_pinned **pinned);
PINION_EXPORT void *pinion_pinned_get_address(const pinion_pinned *pinned);
/* Does not wait: the memory lasts until the work that has been enqueued so far is done. */
PINION_EXPORT void pinion_pinned_release(pinion_pinned *pinned);

/* ---- Transfers. Each comes after the work enqueued before it. ---- */

/* These two move the first `size` bytes of a buffer, or all of an image, and wait for that. */
PINION_EXPORT pi_result pinion_read(pinion_memory *memory, void *host, size_t size);
PINION_EXPORT pi_result pinion_write(pinion_memory *memory, const void *host, size_t size);

/* Bytes of a buffer, which uses only the first of each three numbers, or pixels of an image. */
typedef struct pinion_part {
    size_t size; /* sizeof(pinion_part) */
    size_t origin[3];
    size_t extent[3]; /* 0 in the second and third stands for 1 */
    size_t row_pitch; /* of the host's pixels, in bytes; 0 if they are tightly packed */
    size_t slice_pitch;
    bool is_async;   /* returns at once; leave the host's memory alone until pinion_wait */
    const char *tag; /* for the profile, in place of "read" or "write" */
} pinion_part;

PINION_EXPORT pi_result pinion_read_part(pinion_memory *memory, void *host,
                                         const pinion_part *part);
PINION_EXPORT pi_result pinion_write_part(pinion_memory *memory, const void *host,
                                          const pinion_part *part);

/* These two are for buffers of one device, and do not wait. */
PINION_EXPORT pi_result pinion_copy(pinion_memory *target, size_t target_offset,
                                    pinion_memory *source, size_t source_offset, size_t size);
/* Repeats a pattern over all of it. One whose size is a power of two up to 128 takes one command.
 */
PINION_EXPORT pi_result pinion_fill(pinion_memory *memory, const void *pattern,
                                    size_t pattern_size);

/* ---- The budget ---- */

/* In bytes. One card has one budget, through whichever plugins it is open. */
typedef struct pinion_budget {
    size_t size; /* sizeof(pinion_budget) */
    uint64_t total;
    uint64_t headroom; /* left to other programs */
    uint64_t in_use;   /* by memory and rings */
    uint64_t peak;
    uint64_t pooled;    /* released blocks, kept for reuse and given up when room is needed */
    uint64_t available; /* less what other programs use, where the driver tells that */
} pinion_budget;

PINION_EXPORT pi_result pinion_device_get_budget(pinion_device *device, pinion_budget *budget);
/* Empties the pool. */
PINION_EXPORT pi_result pinion_device_trim(pinion_device *device);

/* What a job needs for a picture, or for a tile of it. */
typedef struct pinion_picture {
    size_t size; /* sizeof(pinion_picture) */
    size_t width;
    size_t height;
    size_t pixel_size; /* bytes, in its largest image */
    double factor;     /* all of its images together, as a multiple of that one; 0 stands for 1 */
    uint64_t overhead; /* further bytes, whatever the picture's size */
    size_t overlap;    /* pixels that a tile needs on each side of those that it gets right */
    size_t alignment;  /* of where tiles start, such as 2 for a Bayer pattern; 0 stands for 1 */
} pinion_picture;

/* Gives PI_SUCCESS if the whole picture fits now. PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE says that
 * it does not, and the message which limit it passes. Nothing is reserved. */
PINION_EXPORT pi_result pinion_picture_fits(pinion_device *device, const pinion_picture *picture);

typedef struct pinion_rectangle {
    size_t x, y, width, height;
} pinion_rectangle;

typedef struct pinion_tile {
    pinion_rectangle input;  /* what to process */
    pinion_rectangle output; /* what to keep of it, also in the picture's coordinates */
} pinion_tile;

typedef struct pinion_tile_plan {
    size_t size; /* sizeof(pinion_tile_plan) */
    size_t count;
    size_t columns;
    size_t max_width, max_height;   /* of any tile's input */
    size_t step_width, step_height; /* of the outputs, but for the last column and row */
    size_t margin;                  /* the overlap, aligned */
    size_t width, height;           /* of the picture */
} pinion_tile_plan;

/* Cuts the picture into tiles that each fit now; one, if it all does. Their outputs cover each
 * pixel once. Fails if not even the smallest tile fits. */
PINION_EXPORT pi_result pinion_plan_tiles(pinion_device *device, const pinion_picture *picture,
                                          pinion_tile_plan *plan);
/* Row by row. Past the last tile, all is 0. */
PINION_EXPORT pinion_tile pinion_plan_get_tile(const pinion_tile_plan *plan, size_t index);

#ifdef __cplusplus
}
#endif

#endif
