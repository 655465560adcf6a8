// Runs the registered tests on one plugin, and reports what passed and what was skipped.
#include "harness.h"
#include "skips.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>

enum { MAX_TESTS = 512, MAX_KEPT = 8192 };

const pinion_plugin *plugin;
const pi_function_table *pi;
const pinion_extension_table *ext;
pi_platform platform;
pi_device device;
pi_context context;
pi_queue queue;

static struct Test {
    const char *name;
    CMUnitTestFunction function;
    const char *skip_reason;
    bool is_chosen, may_skip, must_skip;
    bool left_out[FAULT_COUNT];
} tests[MAX_TESTS], *current;
static size_t test_count;

static struct {
    Kept kind;
    void *handle;
} kept[MAX_KEPT];
static size_t kept_count;

static atomic_int contexts_gone;
static int contexts_made;
static uint64_t random_state;
static void (*release_action)(void), (*end_action)(void);

void add_test(const char *name, CMUnitTestFunction function) {
    tests[test_count++] = (struct Test){name, function, NULL};
}

void skip_because(const char *reason) {
    current->skip_reason = reason;
    skip();
}

bool driver_has(Fault fault) {
    const bool has =
        is_known_fault(fault, ASK_TEXT(piPlatformGetInfo, platform, PI_PLATFORM_INFO_NAME),
                       ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_DRIVER_VERSION));
    return current->left_out[fault] = has;
}

void skip_if_driver_has(Fault fault) {
    if (driver_has(fault))
        skip_because(known_faults[fault].description);
}

void at_test_end(void (*action)(void)) {
    end_action = action;
}

void before_release(void (*action)(void)) {
    release_action = action;
}

pi_result init_plugin(pi_plugin *client) {
    void *library = dlopen(plugin->path, RTLD_NOW);
    const pi_result result = ((__typeof__(piPluginInit) *)dlsym(library, "piPluginInit"))(client);
    dlclose(library);
    return result;
}

static void find_first_device(void) {
    platform = NULL;
    device = NULL;
    if (pi->piPlatformsGet(1, &platform, NULL) == PI_SUCCESS && platform)
        pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 1, &device, NULL);
}

void restart_plugin(void) {
    OK(pi->piTearDown(NULL));
    OK(init_plugin(&(pi_plugin){.PiVersion = _PI_H_VERSION_STRING}));
    find_first_device();
}

uint32_t random_below(size_t bound) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 32) % bound);
}

void *keep(Kept kind, void *handle) {
    assert_true(kept_count < MAX_KEPT);
    kept[kept_count].kind = kind;
    return kept[kept_count++].handle = handle;
}

static void count_context(void *unused) {
    (void)unused;
    ++contexts_gone;
}

pi_context new_context(void) {
    pi_context made = NULL;
    OK(pi->piContextCreate(NULL, 1, &device, NULL, NULL, &made));
    OK(pi->piextContextSetExtendedDeleter(made, count_context, NULL));
    ++contexts_made;
    return KEEP(made);
}

static pi_context first_context;

static int set_up(void **state) {
    current = *state;
    random_state = 2024;
    contexts_made = contexts_gone = 0;
    release_action = end_action = NULL;
    find_first_device();
    first_context = context = new_context();
    queue = new_queue(0);
    return 0;
}

static pi_result release(Kept kind, void *handle) {
    switch (kind) {
    case KEPT_CONTEXT: return pi->piContextRelease(handle);
    case KEPT_QUEUE: return pi->piQueueRelease(handle);
    case KEPT_MEM: return pi->piMemRelease(handle);
    case KEPT_SAMPLER: return pi->piSamplerRelease(handle);
    case KEPT_PROGRAM: return pi->piProgramRelease(handle);
    case KEPT_KERNEL: return pi->piKernelRelease(handle);
    case KEPT_GRAPH: return pi->piextCommandBufferRelease(handle);
    case KEPT_EVENT:
        return *(pi_event *)handle ? pi->piEventRelease(*(pi_event *)handle) : PI_SUCCESS;
    case KEPT_USM: return pi->piextUSMFree(first_context, handle);
    case KEPT_SCRATCH: break;
    }
    return PI_SUCCESS;
}

// Parents go before their children, and before their work is done: any order must be safe.
static int tear_down(void **state) {
    (void)state;
    if (release_action)
        release_action();
    const size_t count = kept_count;
    kept_count = 0;
    for (size_t i = 0; i < count; ++i)
        OK(release(kept[i].kind, kept[i].handle));
    await_count(&contexts_gone, contexts_made);
    for (size_t i = 0; i < count; ++i)
        if (kept[i].kind == KEPT_SCRATCH)
            free(kept[i].handle);
    if (end_action)
        end_action();
    return 0;
}

static int run_matching(const char *label, const char *pattern) {
    struct CMUnitTest chosen[MAX_TESTS];
    size_t count = 0;
    for (struct Test *test = tests; test < tests + test_count; ++test) {
        test->is_chosen = fnmatch(pattern, test->name, 0) == 0;
        if (test->is_chosen)
            chosen[count++] =
                (struct CMUnitTest){test->name, test->function, set_up, tear_down, test};
    }
    if (count == 0) {
        fprintf(stderr, "%s: no test matches '%s'\n", label, pattern);
        return 1;
    }
    const int failed = _cmocka_run_group_tests(label, chosen, count, NULL, NULL);

    int skipped = 0;
    for (const struct Test *test = tests; test < tests + test_count; ++test) {
        if (test->skip_reason) {
            printf("# %s: skipped %s: %s\n", label, test->name, test->skip_reason);
            ++skipped;
        }
        for (int fault = 0; fault < FAULT_COUNT && !test->skip_reason; ++fault)
            if (test->left_out[fault])
                printf("# %s: left part of %s out: %s\n", label, test->name,
                       known_faults[fault].description);
    }
    printf("# %s: %d passed, %d failed, %d skipped\n", label, (int)count - failed - skipped, failed,
           skipped);
    return failed;
}

static char skips_label[1024];
static bool skips_differ;

static void report_difference(const char *name, const char *difference) {
    fprintf(stderr, "%s: %s %s\n", skips_label, name, difference);
    skips_differ = true;
}

static void note_listed_skip(const char *name, bool must_skip) {
    for (struct Test *test = tests; test < tests + test_count; ++test) {
        if (strcmp(test->name, name) == 0) {
            test->may_skip = true;
            test->must_skip = must_skip;
            return;
        }
    }
    report_difference(name, "is listed, but there is no such test");
}

// Only a device that the build's tests name has a list, so a run on other hardware is not judged.
static bool skips_are_as_listed(void) {
    const char *path = getenv("TEST_SKIPS"), *device_name = getenv("TEST_DEVICE");
    if (!path || !*path || !device_name)
        return true;
    char suite[256];
    snprintf(suite, sizeof suite, "%s on %s", program_invocation_short_name, device_name);
    snprintf(skips_label, sizeof skips_label, "%s, under [%s]", path, suite);
    if (!visit_listed_skips(path, suite, note_listed_skip))
        report_difference("the list", "cannot be read");
    for (const struct Test *test = tests; test < tests + test_count; ++test) {
        if (test->skip_reason && !test->may_skip)
            report_difference(test->name, "was skipped, but is not listed");
        if (test->is_chosen && !test->skip_reason && test->must_skip)
            report_difference(test->name, "is listed, but was not skipped");
    }
    return !skips_differ;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s PLUGIN [PATTERN]\n", argv[0]);
        return 2;
    }
    pinion_loader *loader = NULL;
    pinion_loader_open(&(pinion_loader_options){sizeof(pinion_loader_options), argv[1]}, &loader);
    plugin = pinion_loader_get(loader, 0);
    pi = plugin->pi;
    ext = plugin->ext;
    const char *reason = plugin->reason;
    if (!ext || ext->pinionPluginGetAbsenceReason(&reason) != PI_SUCCESS || *reason) {
        fprintf(stderr, "%s has no device to test: %s\n", plugin->path, reason);
        pinion_loader_close(loader);
        return 1;
    }

    char platform_name[128] = "";
    find_first_device();
    pi->piPlatformGetInfo(platform, PI_PLATFORM_INFO_NAME, sizeof platform_name, platform_name,
                          NULL);
    char label[256];
    snprintf(label, sizeof label, "%s on %s (%s)", program_invocation_short_name, plugin->name,
             platform_name);
    const int failed = run_matching(label, argc > 2 ? argv[2] : "*");
    pinion_loader_close(loader);
    return skips_are_as_listed() && failed == 0 ? 0 : 1;
}
