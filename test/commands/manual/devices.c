// Runs the examples of docs/devices.md, and checks what the page says of them.
#include <pinion/pinion.h>

#include <assert.h>

int main(void) {
#include "block1.c"
    assert(x[63] == 5);
#include "block2.c"
    assert(pinion_device_get_queue(chosen) == pinion_device_get_queue(device));
#include "block3.c"
#include "block4.c"
    const int *result = pinion_pinned_get_address(host);
    assert(result[1] == 4 && result[31] == 10 && result[32] == 15);
#include "block5.c"
    assert(budget.in_use == 256);
#include "block6.c"
#include "block7.c"
    assert(!*pinion_last_error());
}
