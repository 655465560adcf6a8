// Developing a picture on whichever device is free: in tiles if need be, and on another if it
// fails.
#ifndef PHOTO_PIPELINE_H
#define PHOTO_PIPELINE_H

#include "common.h"

enum { MAX_RADIUS = 150, CURVE_SIZE = 4096 };

typedef struct {
    float gain;
    int radius;
    float linear[256];
    float weights[2 * MAX_RADIUS + 1];
    uint8_t curve[CURVE_SIZE];
} Recipe;

// 8-bit sRGB with alpha.
typedef struct {
    size_t width, height;
    uint8_t (*pixels)[4];
} Picture;

Recipe recipe_for(double stops, double sigma, double contrast);
// Gives the manager the pipeline's kernels, and its priority list.
void pipeline_register(pinion_device_manager *manager);

typedef struct {
    const char *device; // that finished the picture
    size_t tiles;
} Outcome;

// `out` has the size of `in`. Any thread may call this.
pi_result develop(pinion_device_manager *manager, const Recipe *recipe, const Picture *in,
                  const Picture *out, Outcome *outcome);
// Prints the time that each step has taken on each device.
void print_profile(void);

#endif
