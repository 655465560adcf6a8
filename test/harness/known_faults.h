// Faults of OpenCL drivers that the conformance suite steps around. test/opencl/driver_faults.c
// shows each with raw OpenCL calls, and fails if a driver does not behave as listed here.
#ifndef PINION_TEST_KNOWN_FAULTS_H
#define PINION_TEST_KNOWN_FAULTS_H

#include <stdbool.h>
#include <string.h>

typedef enum {
    ABORTS_ON_VARYING_COUNTER,
    LOSES_DIVERGENT_COUNTER,
    SHARES_STRUCT_ARGUMENT,
    DROPS_ONE_CHANNEL_HALF,
    READS_INTEGER_ALPHA_AS_0,
    TRUNCATES_FILL_COLOR,
    REFUSES_IMAGE_OVER_SUB_BUFFER,
    NORMALIZES_LAYER,
    FAULT_COUNT,
} Fault;

static const struct {
    const char *description;
    bool in_pocl_3_1;
    bool in_intel_2024;
} known_faults[FAULT_COUNT] = {
    {"the driver aborts on a barrier in a loop whose counter starts at the local ID", true, false},
    {"the driver mixes up the counters of a divergent loop across a barrier", true, false},
    {"the driver lets work-items share one copy of a struct argument", true, true},
    {"the driver drops a kernel's writes to a one-channel half image", true, false},
    {"the driver reads the alpha of a one-channel integer image as 0", true, false},
    {"the driver truncates a signed normalised fill colour", true, false},
    {"the driver refuses an image over a sub-buffer", true, false},
    {"the driver takes the layer of an image array for a normalised coordinate", true, false},
};

static inline bool is_known_fault(Fault fault, const char *platform_name, const char *version) {
    if (strcmp(platform_name, "Portable Computing Language") == 0 &&
        strncmp(version, "3.1", 3) == 0)
        return known_faults[fault].in_pocl_3_1;
    if (strcmp(platform_name, "Intel(R) OpenCL") == 0 && strncmp(version, "2024.", 5) == 0)
        return known_faults[fault].in_intel_2024;
    return false;
}

#endif
