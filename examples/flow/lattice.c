#include "lattice.h"

#include "ranks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char source[] = {
#include "flow.cl.inc"
    0};

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int crossing[2][3] = {{1, 5, 8}, {3, 6, 7}}; // eastwards, and westwards

#define POPULATIONS(l)                                                                      \
    PINION_RING((l)->rings[0]), PINION_RING((l)->rings[1]), PINION_RING((l)->rings[2]),     \
        PINION_RING((l)->rings[3]), PINION_RING((l)->rings[4]), PINION_RING((l)->rings[5]), \
        PINION_RING((l)->rings[6]), PINION_RING((l)->rings[7]), PINION_RING((l)->rings[8])

// It is a little off the middle, so that vortices soon start to shed.
bool is_in_cylinder(const Channel *channel, size_t x, size_t y) {
    const double height = (double)channel->height;
    return channel->has_cylinder &&
           hypot((double)x - (double)channel->width / 5, (double)y - 0.47 * height) < height / 10;
}

// What balances the walls' friction and, roughly, the cylinder's drag.
static double force_for(const Channel *channel) {
    const double height = (double)channel->height, speed = channel->speed;
    const double drag = channel->has_cylinder ? 0.16 * speed * speed / (double)channel->width : 0;
    return 8 * channel->viscosity * speed / (height * height) + drag;
}

static pinion_memory *solid_cells(pinion_device *device, const Lattice *l) {
    uint8_t *cells = zeros(l->rows, l->pitch);
    for (size_t y = 0; y < l->rows; ++y)
        for (size_t x = 0; x < l->pitch; ++x)
            cells[y * l->pitch + x] = y == 0 || y == l->rows - 1 || x == 0 || x == l->pitch - 1 ||
                                      is_in_cylinder(&l->channel, l->first + x - 1, y - 1);
    pinion_memory *solid = NULL;
    check(pinion_allocate(device, l->rows * l->pitch, cells, &solid));
    free(cells);
    return solid;
}

static pinion_halo *column(pinion_device *device, const Lattice *l, size_t x) {
    size_t *indices = zeros(l->rows, sizeof *indices);
    for (size_t y = 0; y < l->rows; ++y)
        indices[y] = y * l->pitch + x;
    pinion_halo *halo = NULL;
    check(pinion_halo_create(device, l->rows, indices, &halo));
    free(indices);
    return halo;
}

Lattice lattice_create(pinion_device *device, Channel channel, bool streams_by_copy) {
    Lattice l = {.channel = channel,
                 .first = channel.width * rank / rank_count,
                 .rows = channel.height + 2,
                 .omega = (float)(1 / (3 * channel.viscosity + 0.5)),
                 .force = (float)force_for(&channel)};
    l.width = channel.width * (rank + 1) / rank_count - l.first;
    l.pitch = l.width + 2;
    check(pinion_build(device, source, NULL, &l.program));
    const pinion_ring_options options = {sizeof options, .always_copies = streams_by_copy};
    for (int q = 0; q < Q; ++q)
        check(pinion_ring_create(device, l.rows * l.pitch, sizeof(float), &options, &l.rings[q]));
    l.solid = solid_cells(device, &l);
    l.leaving[0] = column(device, &l, l.width);
    l.entering[0] = column(device, &l, 0);
    l.leaving[1] = column(device, &l, 1);
    l.entering[1] = column(device, &l, l.width + 1);
    check(pinion_allocate(device, 6 * l.rows * sizeof(float), NULL, &l.packed));
    l.packed_on_host = zeros(6 * l.rows, sizeof(float));

    // The plain channel starts at rest, and has to find its profile.
    const float peak = channel.has_cylinder ? (float)channel.speed : 0;
    check(pinion_run(l.program, "start", PINION_GRID(l.pitch, l.rows),
                     PINION_ARGUMENTS(POPULATIONS(&l), PINION_VALUE(peak))));
    return l;
}

void lattice_release(Lattice *l) {
    pinion_program_release(l->program);
    for (int q = 0; q < Q; ++q)
        pinion_ring_release(l->rings[q]);
    for (int way = 0; way < 2; ++way) {
        pinion_halo_release(l->leaving[way]);
        pinion_halo_release(l->entering[way]);
    }
    pinion_memory_release(l->solid);
    pinion_memory_release(l->packed);
    free(l->packed_on_host);
}

// What is about to leave a slab goes into its neighbour's padding, and streams in from there.
static void exchange_halos(Lattice *l) {
    for (size_t i = 0; i < 6; ++i)
        check(pinion_ring_gather(l->rings[crossing[i / 3][i % 3]], l->leaving[i / 3], l->packed,
                                 i * l->rows));
    if (rank_count > 1) {
        const size_t size = pinion_memory_get_size(l->packed);
        check(pinion_read(l->packed, l->packed_on_host, size));
        ranks_swap(l->packed_on_host, 3 * l->rows);
        check(pinion_write(l->packed, l->packed_on_host, size));
    }
    for (size_t i = 0; i < 6; ++i)
        check(pinion_ring_scatter(l->rings[crossing[i / 3][i % 3]], l->entering[i / 3], l->packed,
                                  i * l->rows));
}

// Whatever enters at a ring's end lands in a wall or in the padding, and never reaches the fluid.
void lattice_step(Lattice *l) {
    check(pinion_run(l->program, "collide", PINION_GRID(l->rows * l->pitch),
                     PINION_ARGUMENTS(POPULATIONS(l), PINION_MEMORY(l->solid),
                                      PINION_VALUE(l->omega), PINION_VALUE(l->force))));
    exchange_halos(l);
    for (int q = 0; q < Q; ++q)
        check(pinion_ring_rotate(l->rings[q], cy[q] * (int64_t)l->pitch + cx[q]));
    ++l->step;
}

float *lattice_velocities(const Lattice *l, pinion_device *device) {
    const size_t count = 2 * l->width * l->channel.height;
    float *own = zeros(count, sizeof *own);
    float *all = zeros(rank == 0 ? 2 * l->channel.width * l->channel.height : 1, sizeof *all);
    pinion_memory *velocities = NULL;
    check(pinion_allocate(device, count * sizeof *own, NULL, &velocities));
    check(pinion_run(l->program, "measure", PINION_GRID(l->width, l->channel.height),
                     PINION_ARGUMENTS(POPULATIONS(l), PINION_MEMORY(l->solid),
                                      PINION_VALUE(l->force), PINION_MEMORY(velocities))));
    check(pinion_read(velocities, own, count * sizeof *own));
    pinion_memory_release(velocities);
    ranks_collect(own, count, all);
    free(own);
    return all;
}

// A checkpoint's note says which part of what channel it is.
typedef struct {
    uint64_t step, width, height, first, has_cylinder;
} Note;

static char *path_for_rank(const char *path) {
    char *own = zeros(strlen(path) + 16, 1);
    sprintf(own, rank_count > 1 ? "%s.%u" : "%s", path, rank);
    return own;
}

void lattice_save(const Lattice *l, const char *path) {
    const Note note = {l->step, l->channel.width, l->channel.height, l->first,
                       l->channel.has_cylinder};
    char *own = path_for_rank(path);
    check(pinion_checkpoint_save(own, Q, l->rings, &note, sizeof note));
    free(own);
}

void lattice_load(Lattice *l, const char *path) {
    char *own = path_for_rank(path);
    pinion_checkpoint *checkpoint = NULL;
    check(pinion_checkpoint_open(own, &checkpoint));
    Note note;
    size_t size = 0;
    const void *bytes = pinion_checkpoint_get_note(checkpoint, &size);
    if (size != sizeof note)
        die("%s is another program's checkpoint", own);
    memcpy(&note, bytes, sizeof note);
    if (note.width != l->channel.width || note.height != l->channel.height ||
        note.first != l->first || note.has_cylinder != l->channel.has_cylinder)
        die("%s is from column %" PRIu64 " of a run with --width %" PRIu64 " --height %" PRIu64
            "%s",
            own, note.first, note.width, note.height, note.has_cylinder ? "" : " --channel");
    for (int q = 0; q < Q; ++q)
        check(pinion_checkpoint_restore(checkpoint, (size_t)q, l->rings[q]));
    l->step = note.step;
    pinion_checkpoint_close(checkpoint);
    free(own);
}
