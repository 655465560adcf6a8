// What the tests of rings and of checkpoints share.
#ifndef PINION_TEST_RINGS_H
#define PINION_TEST_RINGS_H

#include "managed.h"

static inline pinion_ring *new_ring(size_t count, size_t element_size,
                                    pinion_ring_options options) {
    pinion_ring **slot = ring_slot();
    options.size = sizeof options;
    DONE(pinion_ring_create(managed, count, element_size, &options, slot));
    return *slot;
}

// Gives a copy of what it then holds.
static inline uint8_t *filled_with_noise(pinion_ring *ring) {
    const size_t size =
        pinion_ring_get_info(ring)->count * pinion_ring_get_info(ring)->element_size;
    uint8_t *bytes = noise(size);
    void *mirror = NULL;
    DONE(pinion_ring_get_mirror(ring, &mirror));
    memcpy(mirror, bytes, size);
    DONE(pinion_ring_upload(ring));
    return bytes;
}

static inline const uint8_t *downloaded(pinion_ring *ring) {
    void *mirror = NULL;
    DONE(pinion_ring_download(ring));
    DONE(pinion_ring_get_mirror(ring, &mirror));
    return mirror;
}

#endif
