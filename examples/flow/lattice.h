// One rank's slab of a channel that is periodic along x, with a ring for each of nine directions.
#ifndef FLOW_LATTICE_H
#define FLOW_LATTICE_H

#include "common.h"

enum { Q = 9 };

// In lattice units.
typedef struct {
    size_t width, height;
    double viscosity;
    double speed; // at the middle of the channel
    bool has_cylinder;
} Channel;

typedef struct {
    Channel channel;
    size_t first, width; // of this rank's columns
    size_t pitch, rows;  // with a column of padding on each side, and a row for each wall
    uint64_t step;
    float omega, force;

    pinion_program *program;
    pinion_ring *rings[Q];
    pinion_memory *solid;
    pinion_halo *leaving[2], *entering[2]; // eastwards, and westwards
    pinion_memory *packed;
    float *packed_on_host;
} Lattice;

bool is_in_cylinder(const Channel *channel, size_t x, size_t y);

Lattice lattice_create(pinion_device *device, Channel channel, bool streams_by_copy);
void lattice_release(Lattice *lattice);
void lattice_step(Lattice *lattice);
// Gives pairs of ux and uy, column by column, to be freed. On rank 0 they are the whole channel's.
float *lattice_velocities(const Lattice *lattice, pinion_device *device);

// With several ranks, each has a file of its own.
void lattice_save(const Lattice *lattice, const char *path);
void lattice_load(Lattice *lattice, const char *path);

#endif
