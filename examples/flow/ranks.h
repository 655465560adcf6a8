// The processes that share the channel, each with a slab of it. Without MPI there is one.
#ifndef FLOW_RANKS_H
#define FLOW_RANKS_H

#include <stddef.h>

extern unsigned rank, rank_count;

void ranks_begin(void);
void ranks_end(void);

// `values` are `count` for the next rank and then `count` for the previous one. They are replaced
// by what the previous rank and then the next one have for us.
void ranks_swap(float *values, size_t count);
// Joins the ranks' values, in their order, on rank 0.
void ranks_collect(const float *own, size_t count, float *all);

#endif
