// Runs the examples of docs/graphs.md.
#include <pinion/pinion.h>

#include <assert.h>

int main(void) {
    const char *source = "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";
    int x[256] = {0};
    pinion_device *device = NULL;
    pinion_program *program = NULL;
    pinion_memory *field = NULL;
    assert(!pinion_open(NULL, &device) && !pinion_build(device, source, NULL, &program));
    assert(!pinion_allocate(device, sizeof x, x, &field));
#include "block1.c"
#include "block2.c"
    assert(!pinion_read(field, x, sizeof x) && x[255] == 11 * 4950 + 7);
}
