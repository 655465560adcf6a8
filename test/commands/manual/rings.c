// Runs the examples of docs/rings.md, and checks what the page says of them.
#include <pinion/pinion.h>

#include <assert.h>

int main(void) {
    const char *source =
        "kernel void number(global int *x) { x[get_global_id(0)] = get_global_id(0); }";
    pinion_device *device = NULL;
    pinion_program *program = NULL;
    assert(!pinion_open(NULL, &device) && !pinion_build(device, source, NULL, &program));
#include "block1.c"
#include "block2.c"
    int edges[2];
    assert(!pinion_read(packed, edges, sizeof edges) && edges[0] == 0 && edges[1] == 1022);
#include "block3.c"
    assert(!*pinion_last_error());
}
