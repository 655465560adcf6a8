// Debian 12's LLVM calls this one function of glibc 2.36, to name temporary files. With a copy of
// its own, the bundled LLVM runs on glibc 2.35 as the rest of Pinion does.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

uint32_t arc4random(void) {
    uint32_t value = 0;
    while (getrandom(&value, sizeof value, 0) != sizeof value)
        if (errno != EINTR)
            abort(); // as glibc's does, since it cannot report a failure
    return value;
}
