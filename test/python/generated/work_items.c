// Runs a kernel that was built as C over a grid of two dimensions. Each work-item is a coroutine,
// which yields at a barrier.
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

#include "dialect.h"

enum { MAX_GROUP = 128, STACK_SIZE = 32 << 10 };

typedef struct {
    void (*function)(ulong out, ulong in, ulong far, ulong far_out, uint n, uint m);
    ulong arguments[6], grid[2], group[2], offset[2];
} Launch;

static const Launch *launch;
static ulong group_id[2], current;
static ucontext_t scheduler;
static struct {
    ucontext_t context;
    char stack[STACK_SIZE];
    bool has_ended;
    uint contribution;
} items[MAX_GROUP];

ulong get_global_size(uint d) {
    return launch->grid[d];
}
ulong get_global_offset(uint d) {
    return launch->offset[d];
}
ulong get_local_size(uint d) {
    return launch->group[d];
}
ulong get_group_id(uint d) {
    return group_id[d];
}
ulong get_local_id(uint d) {
    return d == 0 ? current % launch->group[0] : current / launch->group[0];
}
ulong get_global_id(uint d) {
    return launch->offset[d] + group_id[d] * launch->group[d] + get_local_id(d);
}

void barrier(int flags) {
    (void)flags;
    swapcontext(&items[current].context, &scheduler);
}

static uint sum_of_first(ulong count, uint value) {
    items[current].contribution = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (ulong i = 0; i < count; ++i)
        sum += items[i].contribution;
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

uint work_group_reduce_add(uint value) {
    return sum_of_first(launch->group[0] * launch->group[1], value);
}

uint work_group_scan_inclusive_add(uint value) {
    return sum_of_first(current + 1, value);
}

static void run_item(void) {
    const ulong *a = launch->arguments;
    launch->function(a[0], a[1], a[2], a[3], a[4], a[5]);
    items[current].has_ended = true;
}

static void run_group(void) {
    const ulong size = launch->group[0] * launch->group[1];
    for (ulong i = 0; i < size; ++i) {
        getcontext(&items[i].context);
        items[i].context.uc_stack = (stack_t){.ss_sp = items[i].stack, .ss_size = STACK_SIZE};
        items[i].context.uc_link = &scheduler;
        items[i].has_ended = false;
        makecontext(&items[i].context, run_item, 0);
    }
    while (!items[0].has_ended)
        for (current = 0; current < size; ++current)
            swapcontext(&scheduler, &items[current].context);
}

void run_grid(const Launch *wanted) {
    launch = wanted;
    for (group_id[1] = 0; group_id[1] < launch->grid[1] / launch->group[1]; ++group_id[1])
        for (group_id[0] = 0; group_id[0] < launch->grid[0] / launch->group[0]; ++group_id[0])
            run_group();
}
