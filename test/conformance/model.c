// Random sequences of transfers, fills, maps and sub-buffers, against plain host memory.
#include "harness.h"

enum { BUFFERS = 4, VIEWS = 12, SIZE = 3000, STEPS = 600 };

// A buffer, or a sub-buffer, and the part of the model that stands for it.
typedef struct {
    pi_mem mem;
    uint8_t *model;
    size_t size;
    int root;
} View;

static View views[VIEWS];

// Each command waits for the one before, whichever queue it is on.
static pi_queue queues[3];
static pi_event *previous, *latest;

static pi_queue next_queue(void) {
    previous = latest;
    latest = event_slot();
    return queues[random_below(LENGTH(queues))];
}

#define IN_TURN(function, ...)                                  \
    do {                                                        \
        pi_queue on = next_queue();                             \
        OK(pi->function(on, __VA_ARGS__, 1, previous, latest)); \
    } while (0)

typedef struct {
    pi_buff_rect_offset_struct origin;
    size_t row_pitch, slice_pitch;
} Box;

// Fits in 1000 bytes.
static Box random_box(pi_buff_rect_region_struct region) {
    Box box = {{random_below(9), random_below(3), random_below(2)},
               region.width_bytes + random_below(7),
               0};
    box.slice_pitch = box.row_pitch * (region.height_scalar + random_below(2)) +
                      random_below(2) * random_below(5);
    return box;
}

static uint8_t *row_of(uint8_t *base, const Box *box, size_t y, size_t z) {
    return base + box->origin.x_bytes + (box->origin.y_scalar + y) * box->row_pitch +
           (box->origin.z_scalar + z) * box->slice_pitch;
}

static void copy_box(uint8_t *target, const Box *to, uint8_t *source, const Box *from,
                     pi_buff_rect_region_struct region) {
    for (size_t z = 0; z < region.depth_scalar; ++z)
        for (size_t y = 0; y < region.height_scalar; ++y)
            memcpy(row_of(target, to, y, z), row_of(source, from, y, z), region.width_bytes);
}

static void move_box(const View *view, const View *other) {
    pi_buff_rect_region_struct region = {1 + random_below(16), 1 + random_below(5),
                                         1 + random_below(3)};
    Box here = random_box(region), there = random_box(region);
    uint8_t *host = noise(1000);
    const uint32_t way = random_below(3);
    if (way == 0) {
        IN_TURN(piEnqueueMemBufferWriteRect, view->mem, PI_FALSE, &here.origin, &there.origin,
                &region, here.row_pitch, here.slice_pitch, there.row_pitch, there.slice_pitch,
                host);
        copy_box(view->model, &here, host, &there, region);
    } else if (way == 1) {
        uint8_t *expected = memcpy(scratch(1000), host, 1000);
        IN_TURN(piEnqueueMemBufferReadRect, view->mem, PI_TRUE, &here.origin, &there.origin,
                &region, here.row_pitch, here.slice_pitch, there.row_pitch, there.slice_pitch,
                host);
        copy_box(expected, &there, view->model, &here, region);
        assert_memory_equal(host, expected, 1000);
    } else if (view->root != other->root) {
        IN_TURN(piEnqueueMemBufferCopyRect, other->mem, view->mem, &there.origin, &here.origin,
                &region, there.row_pitch, there.slice_pitch, here.row_pitch, here.slice_pitch);
        copy_box(view->model, &here, other->model, &there, region);
    }
}

static void map_range(const View *view, size_t offset, size_t size) {
    const pi_map_flags flags = 1 + random_below(4);
    void *mapped = NULL;
    pi_queue on = next_queue();
    OK(pi->piEnqueueMemBufferMap(on, view->mem, PI_FALSE, flags, offset, size, 1, previous, latest,
                                 &mapped));
    OK(pi->piEventsWait(1, latest));
    if (flags != PI_MAP_WRITE_INVALIDATE_REGION)
        assert_memory_equal(mapped, view->model + offset, size);
    if (flags != PI_MAP_READ)
        memcpy(view->model + offset, memcpy(mapped, noise(size), size), size);
    IN_TURN(piEnqueueMemUnmap, view->mem, mapped);
}

static void fill_range(const View *view, size_t offset, size_t size) {
    const size_t width = (size_t)1 << random_below(8);
    const uint8_t *pattern = noise(width);
    offset -= offset % width;
    size -= size % width;
    IN_TURN(piEnqueueMemBufferFill, view->mem, pattern, width, offset, size);
    for (size_t i = 0; i < size; ++i)
        view->model[offset + i] = pattern[i % width];
}

static void copy_range(const View *view, size_t offset, size_t size, const View *source) {
    const size_t from = random_below(source->size - size + 1);
    const uint8_t *start = source->model + from;
    if (view->root == source->root && start < view->model + offset + size &&
        view->model + offset < start + size) {
        FAILS(MEM_COPY_OVERLAP, "overlap",
              pi->piEnqueueMemBufferCopy(queue, source->mem, view->mem, from, offset, size,
                                         NO_EVENTS));
        return;
    }
    IN_TURN(piEnqueueMemBufferCopy, source->mem, view->mem, from, offset, size);
    memcpy(view->model + offset, start, size);
}

static View random_part(void) {
    const View *parent = &views[random_below(BUFFERS)];
    const size_t size = 1000 + random_below(1000), origin = random_below(SIZE - size + 1);
    return (View){new_sub_buffer(parent->mem, origin, size), parent->model + origin, size,
                  parent->root};
}

static void take_step(void) {
    const View *view = &views[random_below(VIEWS)], *other = &views[random_below(VIEWS)];
    const size_t size = 1 + random_below(1000), offset = random_below(view->size - size + 1);
    uint8_t *host = noise(size);
    switch (random_below(8)) {
    case 0:
        IN_TURN(piEnqueueMemBufferWrite, view->mem, random_below(2), offset, size, host);
        memcpy(view->model + offset, host, size);
        break;
    case 1:
        IN_TURN(piEnqueueMemBufferRead, view->mem, PI_TRUE, offset, size, host);
        assert_memory_equal(host, view->model + offset, size);
        break;
    case 2: copy_range(view, offset, size, other); break;
    case 3: fill_range(view, offset, size); break;
    case 4: map_range(view, offset, size); break;
    case 5: views[BUFFERS + random_below(VIEWS - BUFFERS)] = random_part(); break;
    default: move_box(view, other);
    }
}

TEST(random_memory_commands_match_a_host_model) {
    const pi_mem_flags modes[BUFFERS] = {PI_MEM_FLAGS_HOST_PTR_COPY, PI_MEM_FLAGS_HOST_PTR_COPY,
                                         PI_MEM_FLAGS_HOST_PTR_USE,
                                         PI_MEM_FLAGS_HOST_PTR_COPY | PI_MEM_FLAGS_HOST_PTR_ALLOC};
    for (int i = 0; i < BUFFERS; ++i) {
        views[i] = (View){NULL, noise(SIZE), SIZE, i};
        OK(pi->piMemBufferCreate(context, modes[i], SIZE,
                                 memcpy(scratch(SIZE), views[i].model, SIZE), &views[i].mem, NULL));
        KEEP(views[i].mem);
    }
    for (int i = BUFFERS; i < VIEWS; ++i)
        views[i] = random_part();
    for (size_t i = 0; i < LENGTH(queues); ++i)
        queues[i] = new_queue(i == 0 ? OUT_OF_ORDER : 0);
    OK(pi->piEventCreate(context, latest = event_slot()));

    for (int step = 0; step < STEPS; ++step)
        take_step();
    OK(pi->piEventsWait(1, latest));
    for (int i = 0; i < VIEWS; ++i)
        assert_memory_equal(read_buffer(views[i].mem), views[i].model, views[i].size);
}
