// A short job that touches every sort of object, for the tests that make one step of it fail.
#ifndef PINION_TEST_SCENE_H
#define PINION_TEST_SCENE_H

#include "harness.h"

typedef struct {
    const unsigned char *binary; // of kernels/basic.cl
    size_t size;
    pi_context context;
    pi_queue queue;
    pi_program program;
    pi_kernel kernel;
    pi_mem buffer, part, image;
    pi_sampler sampler;
    pi_event gate, event;
    pi_ext_command_buffer graph;
    void *usm;
    int result[6]; // all 42 after a success
} Scene;

// On `device`. It stops at the first failure.
pi_result play_scene(Scene *scene);
void clear_scene(Scene *scene);

#endif
