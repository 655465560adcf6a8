// What pinion-cc promises on the host beyond what the language demands.
#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

// Runs `k` over `count` ints, which start as their own indices. `n` is its second argument.
static const int *run(const char *source, const char *options, size_t count, size_t local, int n) {
    pi_kernel kernel = build_kernel(source, options, "k");
    int *values = scratch(count * sizeof(int));
    for (size_t i = 0; i < count; ++i)
        values[i] = (int)i;
    set_pointer(kernel, 0, values);
    SET_VALUE(kernel, 1, int, n);
    launch(kernel, count, local);
    OK(pi->piQueueFinish(queue));
    return values;
}

#define K "kernel void k(global int *v, int n) { int i = get_global_id(0), l = get_local_id(0); "

TEST(work_items_that_return_early_do_not_hold_up_a_barrier) {
    const int *got =
        run(K "local int s[32]; if (l >= n) return;"
              "for (int r = 0; r < 3; ++r) { s[l] = v[i]; barrier(CLK_LOCAL_MEM_FENCE);"
              "v[i] = s[(l + 1) % n] + r; barrier(CLK_LOCAL_MEM_FENCE); } }",
            "", 64, 32, 20);
    for (int i = 0; i < 64; ++i)
        assert_int_equal(got[i], i % 32 < 20 ? i / 32 * 32 + (i % 32 + 3) % 20 + 3 : i);
}

// The optimiser makes a formula of it, in integers of 65 bits.
TEST(a_sum_of_squares_runs_in_lanes) {
    const int *got = run(K "long s = 0; for (long k = 0; k < get_global_id(0); ++k) s += k * k;"
                           "v[i] = s; }",
                         "", 64, 0, 0);
    for (int i = 0; i < 64; ++i)
        assert_int_equal(got[i], (i - 1) * i * (2 * i - 1) / 6);
}

TEST(integer_division_never_faults) {
    const int *got =
        run(K "v[i] = (i < 2 ? INT_MIN : 12) / (i - n) + 5 % (i - n); }", "", 40, 0, 1);
    assert_int_equal(got[5], 12 / 4 + 5 % 4);
}

TEST(private_arrays_may_outgrow_any_stack) {
    const int *got = run(K "int big[5000000]; for (int j = 0; j < 5000000; j += n) big[j] = i + j;"
                           "v[i] = big[(l + 1) * n]; }",
                         "", 4, 2, 1000000);
    assert_memory_equal(got, ((int[]){1000000, 2000001, 1000002, 2000003}), 16);
}

TEST(a_kernel_may_call_a_kernel_and_borrow_the_c_library_s_names) {
    const int *got =
        run("float expf(float x) { return -1; } inline int twice(int x) { return 2 * x; }"
            "kernel void memset(global int *v, int n) { v[get_global_id(0)] = twice(n); }" K
            "memset(v, n); v[i] += expf(0) + exp((float)l * n); }",
            "-g", 2, 1, 21);
    assert_int_equal(got[1], 42);
}

TEST(generic_pointers_and_program_scope_variables_work_in_opencl_c_2) {
    const int *got =
        run("global int bias = 100; global int *global where = &bias;"
            "int sum(int *a, int *b) { return *a + *b + vload2(0, a).y; }" K
            "local int s[8]; s[l] = n; int own[2] = {i, 1}; v[i] = sum(own, s + l) + *where; }",
            "-cl-std=CL2.0", 16, 8, 7);
    assert_int_equal(got[15], 123);
}

TEST(printf_takes_scalars_vectors_and_strings) {
    const int saved = dup(STDOUT_FILENO), capture = memfd_create("capture", 0);
    pi_kernel kernel = build_kernel(K "v[0] = printf(\"%d%% %5.2f %#hhx %lu %c %s %v3hld "
                                      "%.1v2hlf %zu%*d\\n\", n, 2.5f, n, 1UL << 40, 'c', \"text\","
                                      "(int3)(1, n, 3), (float2)(0.5f, n), sizeof n, 3, n); }",
                                    "", "k");
    int result = 1;
    set_pointer(kernel, 0, &result);
    SET_VALUE(kernel, 1, int, -2);
    fflush(stdout);
    dup2(capture, STDOUT_FILENO);
    pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS);
    pi->piQueueFinish(queue);
    dup2(saved, STDOUT_FILENO);
    char text[128] = "";
    assert_true(pread(capture, text, sizeof text - 1, 0) > 0);
    close(capture);
    close(saved);
    assert_string_equal(text, "-2%  2.50 0xfe 1099511627776 c text 1,-2,3 0.5,-2.0 4 -2\n");
    assert_int_equal(result, 0);
    FAILS(
        BUILD_PROGRAM_FAILURE, "conversion 2 of printf",
        pi->piProgramBuild(new_program(K "printf(\"%d %n\", n, v); }"), 0, NULL, "-w", NULL, NULL));
}

TEST(barriers_work_in_a_cycle_made_with_goto) {
    const int *got =
        run(K "local int s[16]; int a = 0; if (l % 2) goto odd;"
              "even: a += 1; if (a > l + n) goto done; odd: a += 2; if (a < 40) goto even;"
              "done: s[l] = a; barrier(CLK_LOCAL_MEM_FENCE); v[i] = s[15 - l] * 100 + a; }",
            "", 16, 16, 1);
    for (int l = 0; l < 16; ++l) {
        int a[2];
        for (int side = 0; side < 2; ++side) {
            const int id = side ? 15 - l : l;
            for (a[side] = id % 2 ? 3 : 1; a[side] <= id + 1;)
                a[side] += 3;
        }
        assert_int_equal(got[l], a[1] * 100 + a[0]);
    }
}

// The optimised build splits its loops at such guards; the plain one is the oracle.
TEST(guards_on_the_id_select_the_right_work_items) {
    const char *guards[] = {"i < n",
                            "n > l",
                            "l >= n",
                            "l == 0",
                            "l != 0",
                            "(uint)(l - 3) < n",
                            "(char)(i * 1) < n",
                            "get_global_id(0) < n"};
    const int bounds[] = {-4, 0, 1, 9, 37, 150, 1000};
    for (size_t g = 0; g < LENGTH(guards); ++g) {
        char source[256];
        snprintf(source, sizeof source, K "if (%s) v[i] += 1000 + l; else v[i] -= 1; }", guards[g]);
        pi_kernel kernels[] = {build_kernel(source, "", "k"),
                               build_kernel(source, "-cl-opt-disable", "k")};
        for (size_t b = 0; b < LENGTH(bounds); ++b) {
            int *results[2];
            for (int k = 0; k < 2; ++k) {
                set_pointer(kernels[k], 0, results[k] = scratch(370 * sizeof(int)));
                SET_VALUE(kernels[k], 1, int, bounds[b]);
                launch(kernels[k], 370, 37);
            }
            OK(pi->piQueueFinish(queue));
            assert_memory_equal(results[0], results[1], 370 * sizeof(int));
        }
    }
}

TEST(guarded_and_misaligned_accesses_do_not_fault) {
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    int *last = (int *)(pages + 4096) - 13;
    const char *sources[] = {K "if (i * i < n * n) v[i] += 1; }",
                             K "if (i < n / 4) ((global int4 *)v)[i] *= 3; }"};
    for (size_t s = 0; s < LENGTH(sources); ++s) {
        pi_kernel kernel = build_kernel(sources[s], "", "k");
        set_pointer(kernel, 0, last);
        SET_VALUE(kernel, 1, int, 13);
        launch(kernel, 1024, 0);
    }
    OK(pi->piQueueFinish(queue));
    assert_memory_equal(last + 10, ((int[]){3, 3, 1}), 12);
    munmap(pages, 8192);
}
