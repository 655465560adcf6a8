// The life of a process that uses Pinion: life CLIENT_LIBRARY. Each story runs in a child of its
// own.
#include "client.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *client_path;
static void *library;
static const Client *client;

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "not so: %s; %s\n", what, client ? client->last_error() : "");
    _exit(1);
}

static void load(void) {
    library = dlopen(client_path, RTLD_NOW);
    client = dlsym(library, "client");
    CHECK(client->start() && client->compute());
}

// The story ends by exit, and is killed if it hangs.
static bool ends_well(void (*story)(void)) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        story();
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

static bool has_driver_threads(void) {
    return strcmp(getenv("PINION_PLUGINS"), "opencl") == 0;
}

static void finish_late(void) {
    CHECK(client->compute());
    client->stop();
    if (!has_driver_threads()) { // PoCL's compiler is gone by now
        CHECK(client->start() && client->compute());
        client->stop();
    }
}

static void an_exit_handler_works_and_releases(void) {
    atexit(finish_late);
    load();
}

static void a_library_s_destructor_works_and_releases(void) {
    load();
    client->work_when_unloaded();
}

static int entries_of(const char *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, NULL);
    for (int i = 0; i < count; ++i)
        free(entries[i]);
    free((void *)entries);
    return count - 2;
}

static void unloading_leaves_no_thread_descriptor_or_child(void) {
    int threads = 1, descriptors = entries_of("/proc/self/fd");
    for (int round = 0; round < 4; ++round) {
        load();
        if (client->list) // a worker for each core, and the watcher
            threads = 2 + (int)sysconf(_SC_NPROCESSORS_ONLN);
        client->stop();
        CHECK(dlclose(library) == 0);
        client = NULL;
        if (round == 0 && has_driver_threads())
            threads = entries_of("/proc/self/task"), descriptors = entries_of("/proc/self/fd");
        while (entries_of("/proc/self/task") > threads) // a joined thread lingers there briefly
            usleep(1000);
        CHECK(entries_of("/proc/self/fd") == descriptors);
        CHECK(wait(NULL) == -1 && errno == ECHILD);
    }
}

static void builds_work_where_sigchld_is_ignored(void) {
    if (!has_driver_threads()) // PoCL waits for its linker
        signal(SIGCHLD, SIG_IGN);
    setenv("PINION_CACHE_SIZE", "0", 1);
    load();
    client->stop();
}

static void be_refused(void) {
    CHECK(!client->compute() && strstr(client->last_error(), "forked"));
    client->stop();
    _exit(0);
}

static void *keep_busy(void *is_done) {
    while (!*(atomic_bool *)is_done)
        CHECK(client->compute());
    return NULL;
}

static void a_forked_child_is_refused_and_its_parent_goes_on(void) {
    load();
    atomic_bool is_done = false;
    pthread_t thread;
    pthread_create(&thread, NULL, keep_busy, &is_done);
    for (int i = 0; i < 50; ++i)
        CHECK(ends_well(be_refused));
    is_done = true;
    pthread_join(thread, NULL);
    client->stop();
}

static void work(void) {
    load();
    client->stop();
}

static void a_child_that_is_forked_before_any_work_works(void) {
    client = dlsym(dlopen(client_path, RTLD_NOW), "client");
    // A GPU's own driver does not work in the child of a process that has listed its devices.
    CHECK(!client->list || strcmp(getenv("PINION_PLUGINS"), "emulator") != 0 || client->list());
    CHECK(ends_well(work));
}

// Puts a script in the compiler's place, for one build. It finds the real one in $COMPILER.
static void compile_with(const char *commands) {
    char beside[PATH_MAX], script[PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s/../../pinion-cc",
             (int)(strrchr(client_path, '/') - client_path), client_path);
    setenv("COMPILER", getenv("PINION_CC") ?: beside, 0);
    snprintf(script, sizeof script, "%s/compiler", getenv("TMPDIR"));
    FILE *file = fopen(script, "w");
    CHECK(file && fprintf(file, "#!/bin/sh\nrm \"$0\"\n%s\n", commands) > 0 && fclose(file) == 0);
    CHECK(chmod(script, S_IRWXU) == 0 && setenv("PINION_CC", script, 1) == 0);
}

enum { IDLER_COUNT = 100 };
static atomic_int idler_count;

static void *fork_idlers(void *unused) {
    const pid_t parent = getpid();
    for (; idler_count < IDLER_COUNT; ++idler_count) {
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            if (getppid() == parent)
                pause();
            _exit(0);
        }
    }
    pause(); // they last as long as this thread
    return unused;
}

static void a_build_does_not_wait_for_the_children_of_another_thread(void) {
    load();
    setenv("PINION_CC", "/bin/false", 1);
    setenv("PINION_CC_TIMEOUT", "20", 1);
    pthread_t thread;
    pthread_create(&thread, NULL, fork_idlers, NULL);
    while (idler_count < IDLER_COUNT)
        CHECK(!client->build_anew() && strstr(client->last_error(), "the build failed"));
    _exit(0);
}

static volatile sig_atomic_t signals_seen;

static void count_signal(int number) {
    signals_seen |= 1 << number;
}

static void a_terminal_s_signals_are_the_application_s_alone(void) {
    load();
    CHECK(setpgid(0, 0) == 0);
    const int signals[] = {SIGINT, SIGQUIT, SIGTSTP, SIGHUP, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i)
        sigaction(signals[i], &(struct sigaction){.sa_handler = count_signal}, NULL);
    compile_with("for name in INT QUIT TSTP HUP TERM; do kill -s $name -- -$PPID; done\n"
                 "exec \"$COMPILER\" \"$@\"");
    CHECK(client->build_anew());
    for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i)
        CHECK(signals_seen & 1 << signals[i]);
    client->stop();
}

static void be_killed_during_a_build(void) {
    load();
    compile_with("kill -s KILL $PPID; exec sleep 100");
    client->build_anew();
}

static void the_compiler_dies_with_the_application(void) {
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && !ends_well(be_killed_during_a_build));
    int status = 0;
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

int main(int argc, char **argv) {
#define STORY(name) {#name, name}
#define COMPILER_STORY(name) {#name, name, true}
    const struct {
        const char *name;
        void (*run)(void);
        bool needs_our_compiler;
    } stories[] = {
        STORY(an_exit_handler_works_and_releases),
        STORY(a_library_s_destructor_works_and_releases),
        STORY(unloading_leaves_no_thread_descriptor_or_child),
        STORY(builds_work_where_sigchld_is_ignored),
        STORY(a_forked_child_is_refused_and_its_parent_goes_on),
        STORY(a_child_that_is_forked_before_any_work_works),
        COMPILER_STORY(a_build_does_not_wait_for_the_children_of_another_thread),
        COMPILER_STORY(a_terminal_s_signals_are_the_application_s_alone),
        COMPILER_STORY(the_compiler_dies_with_the_application),
    };
    const int count = sizeof stories / sizeof *stories;
    char temporary[] = "/tmp/pinion-life-XXXXXX";
    CHECK(argc == 2 && mkdtemp(temporary));
    setenv("TMPDIR", temporary, 1);
    client_path = argv[1];
    int failed = 0, skipped = 0;
    for (int i = 0; i < count; ++i) {
        if (stories[i].needs_our_compiler && has_driver_threads()) {
            printf("# skipped %s: the driver compiles\n", stories[i].name);
            ++skipped;
        } else if (!ends_well(stories[i].run)) {
            printf("failed: %s\n", stories[i].name);
            ++failed;
        }
    }
    CHECK(rmdir(temporary) == 0); // so nothing was left there
    printf("# life of %s on %s: %d passed, %d failed, %d skipped\n", basename(client_path),
           getenv("PINION_PLUGINS"), count - failed - skipped, failed, skipped);
    return failed;
}
