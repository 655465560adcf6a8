// What is built again when a header changes, and what is not.
#include "fixture.h"
#include "managed.h"

#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define STORE(value) "kernel void store(global int *out) { *out = " value "; }"
#define INCLUDING_V "#include \"v.h\"\n" STORE("V")

static char folder[] = "/tmp/pinion-headers-XXXXXX";
static int origin;

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void leave_folder(void) {
    assert_int_equal(fchdir(origin), 0);
    close(origin);
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    OK(ext->pinionPluginSetOption("PINION_CACHE_SIZE", NULL));
    OK(ext->pinionPluginSetOption("PINION_CACHE_DIR", NULL));
}

// A new working folder, with the folders a and b and a cache of its own.
static void enter_folder(void) {
    strcpy(strrchr(folder, '-'), "-XXXXXX");
    origin = open(".", O_RDONLY | O_CLOEXEC);
    assert_int_equal(chdir(mkdtemp(folder)) | mkdir("a", S_IRWXU) | mkdir("b", S_IRWXU), 0);
    at_test_end(leave_folder);
    OK(ext->pinionPluginSetOption("PINION_CACHE_DIR", folder));
}

// Every version has one time, as if all were written within a tick of the clock.
static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[2]){{1}, {1}}, 0), 0);
}

static pinion_program *managed_build(const char *source, const char *options) {
    pinion_program **program = program_slot();
    DONE(pinion_build(managed, source, options, program));
    return *program;
}

static int value_of(pinion_program *program) {
    pinion_memory *out = allocated(sizeof(int), NULL);
    DONE(pinion_run(program, "store", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(out))));
    return *(int *)contents_of(out);
}

static bool is_reused(const char *source, const char *options) {
    pi_program first = pinion_program_get_handle(managed_build(source, options));
    return pinion_program_get_handle(managed_build(source, options)) == first;
}

TEST(a_managed_build_follows_its_header_and_a_held_program_keeps_its_code) {
    enter_folder();
    open_managed("");
    write_file("a/v.h", "#define V 1\n");
    pinion_program *held = managed_build(INCLUDING_V, "-I a");
    assert_true(is_reused(INCLUDING_V, "-I a"));

    OK(ext->pinionPluginSetOption("PINION_CACHE_SIZE", "0"));
    write_file("a/v.h", "#define V 2\n");
    pinion_program *released = NULL;
    DONE(pinion_build(managed, INCLUDING_V, "-I a", &released));
    const int value = value_of(released);
    pinion_program_release(released);
    assert_int_equal(value, 2);

    write_file("a/v.h", "#define V 3\n");
    assert_int_equal(value_of(managed_build(INCLUDING_V, "-I a")), 3);
    assert_true(is_reused(INCLUDING_V, "-I a"));

    assert_int_equal(unlink("a/v.h"), 0);
    REFUSED(BUILD_PROGRAM_FAILURE, "v.h",
            pinion_build(managed, INCLUDING_V, "-I a", program_slot()));
    assert_int_equal(value_of(held), 1);
}

TEST(a_header_may_be_hidden_by_a_new_one_or_by_a_change_of_folder) {
    enter_folder();
    open_managed("");
    write_file("b/v.h", "#define V 1\n");
    assert_int_equal(value_of(managed_build(INCLUDING_V, "-Ia -Ib")), 1);
    write_file("a/v.h", "#define V 2\n");
    assert_int_equal(value_of(managed_build(INCLUDING_V, "-Ia -Ib")), 2);

    assert_int_equal(chdir("a"), 0);
    assert_int_equal(value_of(managed_build(INCLUDING_V, "-I.")), 2);
    assert_int_equal(chdir("../b"), 0);
    assert_int_equal(value_of(managed_build(INCLUDING_V, "-I.")), 1);
}

TEST(a_header_counts_however_it_is_reached) {
    const struct {
        const char *source, *options;
    } ways[] = {
        {"#include \"a/v.h\"\n" STORE("V"), ""},
        {"#include \"a/outer.h\"\n" STORE("V"), "-pinion-no-cache"},
        {"// \" /*\n%: /* \n */ inc\\\r\nlude <outer.h>\n" STORE("V"), "-I a"},
        {"#include NAME\n" STORE("V"), "-I a -DNAME=<v.h>"},
    };
    enter_folder();
    open_managed("");
    write_file("a/outer.h", "#ifndef O\n#define O\n#include \"../a/outer.h\"\n"
                            "#include \"v.h\"\n#endif\n");
    for (int value = 1; value <= 2; ++value) {
        write_file("a/v.h", value == 1 ? "#define V 1\n" : "#define V 2\n");
        for (size_t i = 0; i < LENGTH(ways); ++i)
            assert_int_equal(value_of(managed_build(ways[i].source, ways[i].options)), value);
    }

    const char *asking =
        "#if __has_include(<w.h>)\n" STORE("1") "\n#else\n" STORE("0") "\n#endif\n";
    assert_int_equal(value_of(managed_build(asking, "-I b")), 0);
    write_file("b/w.h", "");
    assert_int_equal(value_of(managed_build(asking, "-I b")), 1);
}

TEST(code_that_reads_the_clock_is_never_reused_and_code_that_mentions_it_is) {
    enter_folder();
    open_managed("");
    assert_false(is_reused("#define J(a, b) a##b\n" STORE("J(__TI, ME__)[7]"), ""));
    assert_false(is_reused(STORE("NOW[0]"), "-DNOW=__DATE__"));
    assert_false(is_reused(STORE("1"), "-pinion-no-cache"));
    assert_true(is_reused("// @note #include <no.h> __TIME__\n#define J(a, b) a##_##b\n"
                          "constant int J(im, ported) = 1;" STORE("im_ported"),
                          ""));
}

static void *ask_for_store(void *unused) {
    (void)unused;
    pinion_kernel *kernel = NULL;
    pinion_kernel_id id = 0;
    pinion_kernel_id_find(registry, NULL, "store", &id);
    pinion_get_kernel(manager, device, id, "-I a", &kernel);
    return kernel;
}

RUNTIME_TEST(threads_share_the_one_new_build_after_an_edit) {
    enter_folder();
    add_source(INCLUDING_V, "store");
    write_file("a/v.h", "#define V 1\n");
    pinion_kernel *held = get_kernel("store", "-I a");
    write_file("a/v.h", "#define V 2\n");
    pthread_t threads[4];
    void *kernels[LENGTH(threads)];
    for (size_t i = 0; i < LENGTH(threads); ++i)
        pthread_create(&threads[i], NULL, ask_for_store, NULL);
    for (size_t i = 0; i < LENGTH(threads); ++i)
        pthread_join(threads[i], &kernels[i]);
    for (size_t i = 0; i < LENGTH(threads); ++i)
        assert_int_equal(stored_by(*kernel_slot() = kernels[i]), 2);
    assert_int_equal(stored_by(held), 1);
    assert_int_equal(builds, 2);
}

static pinion_bundle *compiled(pinion_bundle *input) {
    pinion_bundle **object = bundle_slot();
    DONE(pinion_bundle_compile(input, "-I a", object));
    return *object;
}

static int stored_once_linked(pinion_bundle *object) {
    pinion_bundle **executable = bundle_slot();
    DONE(pinion_bundle_link(1, &object, NULL, executable));
    return stored_by(kernel_in(*executable, "store"));
}

RUNTIME_TEST(a_link_follows_a_library_s_header_but_a_held_object_keeps_its_code) {
    enter_folder();
    add_source("int f(void); " STORE("f()"), "store");
    add_source("#include \"v.h\"\nint f(void) { return V; }", NULL);
    pinion_bundle *input = new_bundle((pinion_bundle_options){0}), **whole = bundle_slot();
    write_file("a/v.h", "#define V 1\n");
    pinion_bundle *old = compiled(input);
    assert_int_equal(stored_once_linked(old), 1);

    write_file("a/v.h", "#define V 2\n");
    DONE(pinion_bundle_build(input, "-I a", whole));
    assert_int_equal(stored_by(kernel_in(*whole, "store")), 2);
    assert_int_equal(stored_once_linked(old), 1);
    assert_int_equal(stored_once_linked(compiled(input)), 2);
    assert_int_equal(compiles, 3);
}

static bool is_current(pi_program program) {
    pi_bool answer = 2;
    OK(ext->pinionProgramIsCurrent(program, device, &answer));
    return answer;
}

TEST(a_plugin_says_whether_a_program_is_current) {
    enter_folder();
    write_file("a/v.h", "#define V 1\n");
    pi_program program = new_program("#include \"given.h\"\n" STORE("V"));
    pi_program header = new_program("#include <v.h>\n");
    assert_false(is_current(program));
    OK(pi->piProgramCompile(program, 0, NULL, "-I a", 1, &header, &(const char *){"given.h"}, NULL,
                            NULL));
    assert_true(is_current(program));
    write_file("a/v.h", "#define V 2\n");
    assert_false(is_current(program));
    write_file("a/v.h", "#define V 1\n");
    assert_true(is_current(program));
}
