// The life of a process that uses Pinion: life CLIENT_LIBRARY. Each story runs in a child of its
// own.
#include "client.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static void a_child_that_is_forked_before_the_first_call_works(void) {
    CHECK(dlopen(client_path, RTLD_NOW) && ends_well(work));
}

int main(int argc, char **argv) {
#define STORY(name) {#name, name}
    const struct {
        const char *name;
        void (*run)(void);
    } stories[] = {
        STORY(an_exit_handler_works_and_releases),
        STORY(a_library_s_destructor_works_and_releases),
        STORY(unloading_leaves_no_thread_descriptor_or_child),
        STORY(builds_work_where_sigchld_is_ignored),
        STORY(a_forked_child_is_refused_and_its_parent_goes_on),
        STORY(a_child_that_is_forked_before_the_first_call_works),
    };
    const int count = sizeof stories / sizeof *stories;
    char temporary[] = "/tmp/pinion-life-XXXXXX";
    CHECK(argc == 2 && mkdtemp(temporary));
    setenv("TMPDIR", temporary, 1);
    client_path = argv[1];
    int failed = 0;
    for (int i = 0; i < count; ++i) {
        if (!ends_well(stories[i].run)) {
            printf("failed: %s\n", stories[i].name);
            ++failed;
        }
    }
    CHECK(rmdir(temporary) == 0); // so nothing was left there
    printf("# life on %s: %d passed, %d failed, 0 skipped\n", getenv("PINION_PLUGINS"),
           count - failed, failed);
    return failed;
}
