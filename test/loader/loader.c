// Discovery and verdicts. The fake plugins lie beside this program.
#include "harness.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

static pinion_loader *loader;

static void close_loader(void) {
    pinion_loader_close(loader);
    loader = NULL;
}

static void open_list(const char *list) {
    char program[PATH_MAX];
    assert_int_equal(chdir(dirname(realpath("/proc/self/exe", program))), 0);
    close_loader();
    at_test_end(close_loader);
    assert_int_equal(
        pinion_loader_open(&(pinion_loader_options){sizeof(pinion_loader_options), list}, &loader),
        PI_SUCCESS);
}

static void expect(size_t index, const char *name, pinion_verdict verdict, const char *reason) {
    const pinion_plugin *candidate = pinion_loader_get(loader, index);
    assert_string_equal(candidate->name, name);
    assert_int_equal(candidate->verdict, verdict);
    assert_contains(candidate->reason, reason);
    assert_int_equal(candidate->pi != NULL, verdict == PINION_PLUGIN_LOADED);
}

TEST(a_bad_candidate_gets_a_verdict_and_costs_only_itself) {
    open_list("nothing:./gone.so:./basic.cl:./libc_kernels.so:./libpi_newer.so:./libpi_failing.so:/"
              "dev/null::emulator");
    assert_int_equal(pinion_loader_count(loader), 8);
    expect(0, "nothing", PINION_PLUGIN_NOT_FOUND, "No such file");
    expect(1, "gone", PINION_PLUGIN_NOT_FOUND, "No such file");
    expect(2, "basic", PINION_PLUGIN_NOT_LOADABLE, "not an ELF file");
    expect(3, "libc_kernels", PINION_PLUGIN_NOT_A_PLUGIN, "piPluginInit");
    expect(4, "newer", PINION_PLUGIN_WRONG_VERSION, "'15.470', not 15.47");
    expect(5, "failing", PINION_PLUGIN_INIT_FAILED, "code -5");
    expect(6, "null", PINION_PLUGIN_NOT_FOUND, "not a regular file");
    expect(7, "emulator", PINION_PLUGIN_LOADED, "");
    assert_null(pinion_loader_get(loader, 8));
    assert_null(pinion_loader_find(loader, "failing"));
    assert_ptr_equal(pinion_loader_find(loader, "emulator"), pinion_loader_get(loader, 7));
}

TEST(a_cut_library_is_refused_before_it_can_crash_the_dynamic_linker) {
    char path[] = "/tmp/pinion-cut-XXXXXX";
    size_t size = 0;
    const char *whole = read_file("libpi_foreign.so", &size);
    const int file = mkstemp(path);
    assert_int_equal(write(file, whole, 5000), 5000);
    close(file);
    open_list(path);
    unlink(path);
    expect(0, basename(path), PINION_PLUGIN_NOT_LOADABLE, "cut short");
}

TEST(a_foreign_plugin_loads_with_no_null_slot_and_is_torn_down) {
    open_list("./libpi_foreign.so");
    const pinion_plugin *foreign = pinion_loader_find(loader, "foreign");
    assert_string_equal(foreign->version, "15.47.9");
    assert_null(foreign->ext);
    assert_int_equal(foreign->pi->piQueueFinish(NULL), PI_ERROR_UNSUPPORTED_FEATURE);
    const int *clients = dlsym(dlopen(foreign->path, RTLD_NOW), "fake_clients");
    assert_int_equal(*clients, 1);
    close_loader();
    assert_int_equal(*clients, 0);
}

TEST(a_folder_gives_its_plugins_by_name_and_each_file_is_tried_once) {
    open_list("./libpi_foreign.so:.:../test/:/proc/self/fdinfo");
    assert_int_equal(pinion_loader_count(loader), 4);
    expect(0, "foreign", PINION_PLUGIN_LOADED, "");
    expect(1, "failing", PINION_PLUGIN_INIT_FAILED, "");
    expect(2, "newer", PINION_PLUGIN_WRONG_VERSION, "");
    expect(3, "fdinfo", PINION_PLUGIN_NOT_FOUND, "no libpi_*.so");
}

TEST(the_list_comes_from_the_call_then_the_environment_then_the_installation) {
    setenv("PINION_PLUGINS", "./libpi_foreign.so", 1);
    open_list("emulator");
    assert_null(pinion_loader_find(loader, "foreign"));
    open_list(NULL);
    assert_int_equal(pinion_loader_count(loader), 1);
    expect(0, "foreign", PINION_PLUGIN_LOADED, "");
    unsetenv("PINION_PLUGINS");
    open_list(NULL);
    expect(0, "emulator", PINION_PLUGIN_LOADED, "");
}

TEST(the_loader_checks_its_arguments) {
    assert_int_equal(pinion_loader_open(NULL, NULL), PI_ERROR_INVALID_VALUE);
    assert_string_equal(pinion_last_error(), "pinion_loader_open: loader is null");
    assert_int_equal(pinion_loader_open(&(pinion_loader_options){0}, &loader),
                     PI_ERROR_INVALID_VALUE);
    assert_contains(pinion_last_error(), "options->size is 0");
    assert_int_equal(pinion_loader_count(NULL), 0);
}

TEST(a_handle_of_another_plugin_is_refused) {
    char path[] = "/tmp/pinion-twin-XXXXXX";
    size_t size = 0;
    const char *library = read_file(realpath(plugin->path, scratch(PATH_MAX)), &size);
    const int file = mkstemp(path);
    assert_int_equal(write(file, library, size), size);
    close(file);
    open_list(path);
    unlink(path);
    assert_int_equal(
        pinion_loader_get(loader, 0)->pi->piEventsWait(1, (pi_event[]){new_user_event()}),
        PI_ERROR_INVALID_EVENT);
}

TEST(a_torn_down_plugin_says_so_and_starts_again) {
    OK(pi->piTearDown(NULL));
    FAILS(UNINITIALIZED, "torn down", pi->piPlatformsGet(0, NULL, &(pi_uint32){0}));
    FAILS(INVALID_OPERATION, "piTearDown already", pi->piTearDown(NULL));
    assert_memory_equal(read_buffer(new_buffer(5, "alive")), "alive", 5);
    OK(init_plugin(&(pi_plugin){.PiVersion = _PI_H_VERSION_STRING}));
    OK(pi->piPlatformsGet(1, &platform, NULL));
}
