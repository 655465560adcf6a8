#include "ranks.h"

#include <stdlib.h>
#include <string.h>

unsigned rank = 0, rank_count = 1;

#ifdef WITH_MPI
#include <mpi.h>
// NOLINTBEGIN(bugprone-casting-through-void): in Open MPI's macros

// Alone, MPI would only take a second to start.
void ranks_begin(void) {
    if (!getenv("PMIX_RANK") && !getenv("PMI_RANK"))
        return;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, (int *)&rank);
    MPI_Comm_size(MPI_COMM_WORLD, (int *)&rank_count);
}

void ranks_end(void) {
    int has_begun = 0;
    MPI_Initialized(&has_begun);
    if (has_begun)
        MPI_Finalize();
}

void ranks_swap(float *values, size_t count) {
    const int next = (int)((rank + 1) % rank_count);
    const int previous = (int)((rank + rank_count - 1) % rank_count);
    MPI_Sendrecv_replace(values, (int)count, MPI_FLOAT, next, 0, previous, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(values + count, (int)count, MPI_FLOAT, previous, 1, next, 1,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void ranks_collect(const float *own, size_t count, float *all) {
    if (rank != 0) {
        MPI_Send(own, (int)count, MPI_FLOAT, 0, 2, MPI_COMM_WORLD);
        return;
    }
    memcpy(all, own, count * sizeof *own);
    for (unsigned from = 1; from < rank_count; ++from) {
        MPI_Status status;
        int size = 0;
        MPI_Probe((int)from, 2, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_FLOAT, &size);
        MPI_Recv(all + count, size, MPI_FLOAT, (int)from, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        count += (size_t)size;
    }
}

// NOLINTEND(bugprone-casting-through-void)
#else

void ranks_begin(void) {}
void ranks_end(void) {}

// The one rank is its own neighbour on both sides.
void ranks_swap(float *values, size_t count) {
    (void)values, (void)count;
}

void ranks_collect(const float *own, size_t count, float *all) {
    memcpy(all, own, count * sizeof *own);
}

#endif
