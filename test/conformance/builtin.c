// The common built-in functions.
#include "harness.h"

#include <float.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNT = 203, FUNCTIONS = 12 };

static void check_math(const char *name, bool is_double) {
    const size_t size = is_double ? sizeof(double) : sizeof(float);
    float floats[COUNT];
    double doubles[COUNT];
    for (int i = 0; i < COUNT; ++i)
        doubles[i] = floats[i] = 0.01F + (float)random_below(100000) / 5000;
    pi_kernel kernel = load_kernel("builtins", name);
    pi_mem out = new_buffer(size * FUNCTIONS * COUNT, NULL);
    set_mem(kernel, 0, new_buffer(COUNT * size, is_double ? (void *)doubles : floats));
    set_mem(kernel, 1, out);
    launch(kernel, COUNT, 0);

    const void *results = read_buffer(out);
    const double ulps[FUNCTIONS] = {3, 3, 3, 4, 4, 16,
                                    5, 6, 1, 0, 2, 1}; // the specification's bounds
    for (int i = 0; i < COUNT; ++i) {
        const long double x = doubles[i];
        const long double exact[FUNCTIONS] = {
            sqrtl(x),  expl(x),        logl(x),      sinl(x),
            cosl(x),   powl(x, 2.5),   tanhl(x),     atan2l(x, -2),
            x * x + 1, fmodl(x, 0.75), 1 / sqrtl(x), floorl(x) + fminl(x, 2)};
        for (int f = 0; f < FUNCTIONS; ++f) {
            const double got = is_double ? ((const double *)results)[f * COUNT + i]
                                         : ((const float *)results)[f * COUNT + i];
            if (!(fabsl(got - exact[f]) <=
                  ulps[f] * (is_double ? DBL_EPSILON : FLT_EPSILON) * fabsl(exact[f])))
                fail_msg("function %d of %La gave %a, not %La", f, x, got, exact[f]);
        }
    }
}

TEST(float_math_is_within_its_bounds) {
    check_math("math_float", false);
}

TEST(double_math_is_within_its_bounds) {
    check_math("math_double", true);
}

TEST(integer_functions_and_conversions) {
    const int expected[] = {5, 9, 4, 16, 7, 5, 4, 20003, 255, -128, 5, 3};
    pi_kernel kernel = load_kernel("builtins", "integers");
    pi_mem out = new_buffer(sizeof expected, NULL);
    set_mem(kernel, 0, out);
    SET_VALUE(kernel, 1, int, 0);
    launch(kernel, 1, 0);
    assert_memory_equal(read_buffer(out), expected, sizeof expected);
}

TEST(vector_functions_loads_and_stores) {
    const float expected[] = {0, 3, 4, 5, 6, -4, 8, -4, 70, 5, 16, 2, 4.5F, 1.5F};
    pi_kernel kernel = load_kernel("builtins", "vectors");
    pi_mem out = new_buffer(sizeof expected, NULL);
    set_mem(kernel, 0, out);
    set_mem(kernel, 1, new_buffer(9 * sizeof(float), (float[]){0, 1, 2, 3, 4, 5, 6, 7, 8}));
    set_mem(kernel, 2, new_buffer(4, NULL));
    launch(kernel, 1, 0);
    const float *got = read_buffer(out);
    for (size_t i = 0; i < LENGTH(expected); ++i)
        assert_float_equal(got[i], expected[i], 1e-5);
}

TEST(atomics_lose_no_update) {
    enum { ITEMS = 1 << 13 };
    pi_kernel kernel = load_kernel("builtins", "atomics");
    pi_mem totals = new_buffer(5 * sizeof(int), NULL), wide = new_buffer(8, NULL);
    pi_mem tickets = new_buffer(ITEMS * sizeof(int), NULL);
    set_mem(kernel, 0, totals);
    set_mem(kernel, 1, wide);
    set_mem(kernel, 2, tickets);
    launch(kernel, ITEMS, 64);
    const int expected[] = {ITEMS, ITEMS - 1, ITEMS, 2 * ITEMS, ITEMS / 2 * (ITEMS - 1)};
    assert_memory_equal(read_buffer(totals), expected, sizeof expected);
    assert_int_equal(*(int64_t *)read_buffer(wide), (int64_t)ITEMS << 32);
    const int *taken = read_buffer(tickets);
    for (int i = 0; i < ITEMS; ++i)
        assert_int_equal(taken[i], 1);
}

TEST(a_group_copies_to_local_memory_together) {
    const int *in = (int *)noise(256 * sizeof(int));
    pi_kernel kernel = load_kernel("builtins", "copy_through_local");
    pi_mem out = new_buffer(256 * sizeof(int), NULL);
    set_mem(kernel, 0, new_buffer(256 * sizeof(int), in));
    set_mem(kernel, 1, out);
    launch(kernel, 256, 64);
    const int *got = read_buffer(out);
    for (int i = 0; i < 256; ++i)
        assert_int_equal(got[i], in[i ^ 63]);
}

TEST(printf_reaches_the_standard_output) {
    pi_kernel kernel = load_kernel("builtins", "print");
    pi_mem result = new_buffer(sizeof(int), &(int){1});
    set_mem(kernel, 0, result);
    SET_VALUE(kernel, 1, int, -2);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO), capture = memfd_create("capture", 0);
    dup2(capture, STDOUT_FILENO);
    pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS);
    pi->piQueueFinish(queue);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    char text[128] = "";
    assert_true(pread(capture, text, sizeof text - 1, 0) > 0);
    close(capture);
    close(saved);
    assert_string_equal(text, "-2  2.50 0xfe 1099511627776 c text 1,-2,3\n");
    // The result is the driver's, and Intel's is the length of the text.
    assert_in_range(*(int *)read_buffer(result), 0,
                    strcmp(plugin->name, "opencl") == 0 ? strlen(text) : 0);
}
