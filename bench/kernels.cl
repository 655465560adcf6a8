#include "../examples/demo.cl"

kernel void empty(global float *x) {}
