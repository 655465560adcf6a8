// A kernel as DPC++ would lay it out, for nvcc and for Clang's HIP with no headers.
#ifdef __HIP__
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __syncthreads __builtin_amdgcn_s_barrier
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#else
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#endif

struct Offset {
    unsigned in[3];
};

extern __shared__ int shared_memory[];
__device__ int bias;

static inline __device__ void run(unsigned local, int *out, unsigned offset) {
    int *shared = shared_memory + local / sizeof(int);
    const unsigned id = offset + 16 * GROUP_ID + LOCAL_ID;
    shared[LOCAL_ID] = id;
    __syncthreads();
    out[id] = shared[15 - LOCAL_ID] + bias;
}

extern "C" __global__ void mirror(unsigned local, int *out, long first) {
    run(local, out + first, 0);
}

extern "C" __global__ void mirror_with_offset(unsigned local, int *out, long first, Offset offset) {
    run(local, out + first, offset.in[0]);
}
