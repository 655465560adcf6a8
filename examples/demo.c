// Runs the kernels of demo.cl on every device, checks them against the host and times them.
#include <pinion/pinion.h>

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char source[] = {
#include "demo.cl.inc"
};

enum { COUNT = 1 << 22, GROUP = 256, ORDER = 512, TILE = 16, RUNS = 10, MAX_LISTED = 16 };

// Small whole numbers, so that every sum is exact in any order.
static float a[COUNT], b[COUNT], result[COUNT];

// One device and what has been made on it.
typedef struct {
    const pi_function_table *pi;
    char name[256];
    pi_context context;
    pi_queue queue;
    pi_program program;
    pi_kernel kernel;
    pi_mem a, b, result;
    bool all_right;
    jmp_buf on_failure;
} Demo;

static void check(Demo *demo, pi_result status) {
    if (status == PI_SUCCESS)
        return;
    char *message = NULL;
    demo->pi->piPluginGetLastError(&message);
    printf("%-44.44s failed: %s\n", demo->name, message);
    longjmp(demo->on_failure, 1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void use_kernel(Demo *demo, const char *name, pi_uint32 buffer_count,
                       const pi_mem *buffers) {
    if (demo->kernel)
        demo->pi->piKernelRelease(demo->kernel);
    demo->kernel = NULL;
    check(demo, demo->pi->piKernelCreate(demo->program, name, &demo->kernel));
    for (pi_uint32 i = 0; i < buffer_count; ++i)
        check(demo, demo->pi->piextKernelSetArgMemObj(demo->kernel, i, NULL, &buffers[i]));
}

// Gives the seconds of the fastest run, and leaves the output in `result`.
static double launch(Demo *demo, pi_uint32 dimensions, const size_t *global, const size_t *local) {
    const pi_function_table *pi = demo->pi;
    double best = 1e9;
    for (int run = 0; run < RUNS; ++run) {
        const double start = now();
        check(demo, pi->piEnqueueKernelLaunch(demo->queue, demo->kernel, dimensions, NULL, global,
                                              local, 0, NULL, NULL));
        check(demo, pi->piQueueFinish(demo->queue));
        const double seconds = now() - start;
        best = seconds < best ? seconds : best;
    }
    check(demo, pi->piEnqueueMemBufferRead(demo->queue, demo->result, PI_TRUE, 0, sizeof result,
                                           result, 0, NULL, NULL));
    return best;
}

static void report(Demo *demo, const char *kernel, size_t wrong, double speed, const char *unit) {
    printf("%-44.44s %-15s %-7s %8.1f %s\n", demo->name, kernel, wrong ? "WRONG" : "right",
           speed / 1e9, unit);
    demo->all_right = demo->all_right && wrong == 0;
}

static void add_vectors(Demo *demo) {
    use_kernel(demo, "vector_add", 3, (pi_mem[]){demo->a, demo->b, demo->result});
    const double seconds = launch(demo, 1, (size_t[]){COUNT}, NULL);
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; ++i)
        wrong += result[i] != a[i] + b[i];
    report(demo, "vector add", wrong, 3 * sizeof a / seconds, "GB/s");
}

static void reduce(Demo *demo) {
    use_kernel(demo, "reduce", 2, (pi_mem[]){demo->a, demo->result});
    check(demo, demo->pi->piKernelSetArg(demo->kernel, 2, GROUP * sizeof(float), NULL));
    const double seconds = launch(demo, 1, (size_t[]){COUNT}, (size_t[]){GROUP});
    size_t wrong = 0;
    for (size_t group = 0; group < COUNT / GROUP; ++group) {
        float sum = 0;
        for (size_t i = 0; i < GROUP; ++i)
            sum += a[group * GROUP + i];
        wrong += result[group] != sum;
    }
    report(demo, "reduction", wrong, sizeof a / seconds, "GB/s");
}

static void multiply_matrices(Demo *demo) {
    use_kernel(demo, "matrix_product", 3, (pi_mem[]){demo->a, demo->b, demo->result});
    check(demo, demo->pi->piKernelSetArg(demo->kernel, 3, sizeof(int), &(int){ORDER}));
    const double seconds = launch(demo, 2, (size_t[]){ORDER, ORDER}, (size_t[]){TILE, TILE});
    size_t wrong = 0;
    for (size_t row = 0; row < ORDER; ++row) {
        float sums[ORDER] = {0};
        for (size_t k = 0; k < ORDER; ++k)
            for (size_t column = 0; column < ORDER; ++column)
                sums[column] += a[row * ORDER + k] * b[k * ORDER + column];
        for (size_t column = 0; column < ORDER; ++column)
            wrong += result[row * ORDER + column] != sums[column];
    }
    report(demo, "matrix product", wrong, 2.0 * ORDER * ORDER * ORDER / seconds, "GFLOP/s");
}

static bool try_kernels(Demo *demo, const pinion_plugin *plugin, pi_device device) {
    const pi_function_table *pi = plugin->pi;
    if (setjmp(demo->on_failure) != 0)
        return false;
    const int prefix = snprintf(demo->name, sizeof demo->name, "%.32s: ", plugin->name);
    check(demo, pi->piDeviceGetInfo(device, PI_DEVICE_INFO_NAME, sizeof demo->name - (size_t)prefix,
                                    demo->name + prefix, NULL));
    check(demo, pi->piContextCreate(NULL, 1, &device, NULL, NULL, &demo->context));
    check(demo, pi->piQueueCreate(demo->context, device, 0, &demo->queue));
    check(demo, plugin->ext->pinionProgramCreateWithSource(demo->context, source, sizeof source,
                                                           &demo->program));
    check(demo, pi->piProgramBuild(demo->program, 0, NULL, "", NULL, NULL));
    check(demo, pi->piMemBufferCreate(demo->context, PI_MEM_FLAGS_HOST_PTR_COPY, sizeof a, a,
                                      &demo->a, NULL));
    check(demo, pi->piMemBufferCreate(demo->context, PI_MEM_FLAGS_HOST_PTR_COPY, sizeof b, b,
                                      &demo->b, NULL));
    check(demo, pi->piMemBufferCreate(demo->context, 0, sizeof result, NULL, &demo->result, NULL));
    add_vectors(demo);
    reduce(demo);
    multiply_matrices(demo);
    return demo->all_right;
}

static bool run_on(const pinion_plugin *plugin, pi_device device) {
    const pi_function_table *pi = plugin->pi;
    Demo demo = {.pi = pi, .all_right = true};
    const bool all_right = try_kernels(&demo, plugin, device);
    // Any order will do, and a handle that was never made is refused harmlessly.
    pi->piContextRelease(demo.context);
    pi->piQueueRelease(demo.queue);
    pi->piProgramRelease(demo.program);
    pi->piKernelRelease(demo.kernel);
    pi->piMemRelease(demo.a);
    pi->piMemRelease(demo.b);
    pi->piMemRelease(demo.result);
    return all_right;
}

int main(void) {
    for (unsigned i = 0; i < COUNT; ++i) {
        a[i] = (float)(i * 7 % 13) - 6;
        b[i] = (float)(i * 5 % 11) - 5;
    }
    pinion_loader *loader = NULL;
    if (pinion_loader_open(NULL, &loader) != PI_SUCCESS) {
        fprintf(stderr, "%s\n", pinion_last_error());
        return EXIT_FAILURE;
    }

    printf("%-44s %-15s %-7s %8s\n", "device", "kernel", "result", "speed");
    size_t passed = 0, failed = 0;
    for (size_t i = 0; i < pinion_loader_count(loader); ++i) {
        const pinion_plugin *plugin = pinion_loader_get(loader, i);
        pi_platform platforms[MAX_LISTED] = {NULL};
        if (plugin->ext) // a foreign plugin takes no source
            plugin->pi->piPlatformsGet(MAX_LISTED - 1, platforms, NULL);
        for (const pi_platform *platform = platforms; *platform; ++platform) {
            pi_device devices[MAX_LISTED] = {NULL};
            plugin->pi->piDevicesGet(*platform, PI_DEVICE_TYPE_ALL, MAX_LISTED - 1, devices, NULL);
            for (const pi_device *device = devices; *device; ++device)
                ++*(run_on(plugin, *device) ? &passed : &failed);
        }
    }
    pinion_loader_close(loader);
    if (passed + failed == 0)
        fprintf(stderr, "No device was found; `pinion ls` says why.\n");
    return passed != 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
