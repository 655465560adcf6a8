#ifndef PINION_TEST_C_PROGRAM_H
#define PINION_TEST_C_PROGRAM_H

#include "harness.h"

// A kernel of c_kernels.c, from a program of its own.
static inline pi_kernel c_kernel(const char *name) {
    size_t size = 0;
    const char *binary = read_file("libc_kernels.so", &size);
    return kernel_of(program_from_binary(binary, size), name);
}

#endif
