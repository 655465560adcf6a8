// Each kernel runs as two groups of 32. `out` has 64 zeros, `in` the numbers up to 64, `blank` 64
// ints that nothing has written, and `scratch` 32. `n` is 64.
//
// A kernel with no comment in it is sound. Otherwise "fault:" marks the line to be reported, with
// words of the report, and "also" any other line that the report must name.
#define KERNEL(name) \
    kernel void name(global int *out, global int *in, global int *blank, local int *scratch, int n)
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE

typedef struct {
    char tag;
    int value;
} Padded;
