/* Rings: arrays on a managed device that rotate in constant time, because their memory is mapped
 * twice, end to end. A kernel takes one as a plain pointer to `count` elements. See device.h.
 *
 * Each call acts in the order of the device's queue, so that work which is already enqueued keeps
 * the rotation that it had. */
#ifndef PINION_RING_H
#define PINION_RING_H

#include "memory.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_ring pinion_ring;
typedef struct pinion_halo pinion_halo;
typedef struct pinion_checkpoint pinion_checkpoint;

typedef struct pinion_ring_options {
    size_t size; /* sizeof(pinion_ring_options) */
    /* Makes the period equal the count, if need be by a ring that copies. */
    bool wraps_exactly;
    bool always_copies;
} pinion_ring_options;

/* Creates a ring of zeros. `options` may be null. */
PINION_EXPORT pi_result pinion_ring_create(pinion_device *device, size_t count, size_t element_size,
                                           const pinion_ring_options *options, pinion_ring **ring);
PINION_EXPORT void pinion_ring_release(pinion_ring *ring);

/* Pinion owns it, and later releases may append fields. */
typedef struct pinion_ring_info {
    size_t count;
    size_t element_size;
    size_t period; /* the count, rounded up for the device */
    /* "" if the ring is mapped twice. Otherwise why it is not, so that each rotation copies it. */
    const char *copy_reason;
} pinion_ring_info;

PINION_EXPORT const pinion_ring_info *pinion_ring_get_info(const pinion_ring *ring);

/* Moves each element `steps` places up, or down if that is negative: a b c d by 1 is d a b c. That
 * is exact if the period equals the count. Otherwise the values that enter at the end are
 * unspecified. */
PINION_EXPORT pi_result pinion_ring_rotate(pinion_ring *ring, int64_t steps);

/* Lends what a kernel would get now, until the next rotation: device USM or, for a ring that
 * copies, a buffer. The other is set to null. */
PINION_EXPORT pi_result pinion_ring_get_handle(pinion_ring *ring, void **pointer, pi_mem *buffer);

/* ---- The mirror: `count` elements on the host, which only these calls touch ---- */

/* It starts as zeros, and lasts as long as the ring. */
PINION_EXPORT pi_result pinion_ring_get_mirror(pinion_ring *ring, void **mirror);
/* These two wait for the transfer. */
PINION_EXPORT pi_result pinion_ring_download(pinion_ring *ring);
PINION_EXPORT pi_result pinion_ring_upload(pinion_ring *ring);

/* ---- Halos: lists of places, for any rings of one device ---- */

PINION_EXPORT pi_result pinion_halo_create(pinion_device *device, size_t count,
                                           const size_t *indices, pinion_halo **halo);
PINION_EXPORT void pinion_halo_release(pinion_halo *halo);

/* These two enqueue a copy between the halo's places and consecutive elements of a buffer, from
 * element `first` on. */
PINION_EXPORT pi_result pinion_ring_gather(pinion_ring *ring, pinion_halo *halo,
                                           pinion_memory *packed, size_t first);
/* A place that the halo lists twice gets either value. */
PINION_EXPORT pi_result pinion_ring_scatter(pinion_ring *ring, pinion_halo *halo,
                                            pinion_memory *packed, size_t first);

/* ---- Checkpoints, which load on any device ---- */

/* Writes the rings as the device has them, with `note_size` bytes of the caller's own. A file that
 * is already at `path` is replaced only once the new one is whole and on disk. */
PINION_EXPORT pi_result pinion_checkpoint_save(const char *path, size_t ring_count,
                                               pinion_ring *const *rings, const void *note,
                                               size_t note_size);

/* Reads the file, and checks that it is whole. */
PINION_EXPORT pi_result pinion_checkpoint_open(const char *path, pinion_checkpoint **checkpoint);
PINION_EXPORT void pinion_checkpoint_close(pinion_checkpoint *checkpoint);
/* The note lasts as long as the checkpoint, and need not be aligned. */
PINION_EXPORT const void *pinion_checkpoint_get_note(const pinion_checkpoint *checkpoint,
                                                     size_t *size);
/* Gives a ring's shape, or false past the last ring. */
PINION_EXPORT bool pinion_checkpoint_get_shape(const pinion_checkpoint *checkpoint, size_t index,
                                               size_t *count, size_t *element_size);
/* Writes one of its rings to a ring of that shape, and waits for that. */
PINION_EXPORT pi_result pinion_checkpoint_restore(const pinion_checkpoint *checkpoint, size_t index,
                                                  pinion_ring *ring);

#ifdef __cplusplus
}
#endif

#endif
