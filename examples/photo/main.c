// A photo pipeline, whose worker threads share the machine's devices.
#include "pipeline.h"
#include "png_reader.h"

#include <getopt.h>
#include <png.h>
#include <pthread.h>
#include <stdatomic.h>

static const char usage[] = "usage: photo [OPTION...] IN.png OUT.png [IN.png OUT.png ...]\n"
                            "  --exposure STOPS  from -10 to 10 (0.5)\n"
                            "  --blur SIGMA      in pixels, up to 50 (2)\n"
                            "  --contrast AMOUNT from -1 to 1 (0.5)\n"
                            "  --threads N       pictures at work at once (4)\n";

enum { MAX_THREADS = 64 };

typedef struct {
    pinion_device_manager *manager;
    Recipe recipe;
    char **paths; // in pairs
    size_t count;
    atomic_size_t next;
    atomic_bool has_failed;
} Batch;

static bool complain(const char *path, const char *cause) {
    fprintf(stderr, "photo: %s: %s\n", path, cause);
    return false;
}

static bool process(Batch *batch, const char *source, const char *target) {
    Picture in;
    char cause[CAUSE_SIZE];
    if (!read_png(source, &in, cause))
        return complain(source, cause);
    const Picture out = {in.width, in.height, zeros(in.width * in.height, 4)};
    png_image written = {.version = PNG_IMAGE_VERSION,
                         .width = (png_uint_32)in.width,
                         .height = (png_uint_32)in.height,
                         .format = PNG_FORMAT_RGBA};
    Outcome outcome;
    bool is_done = false;
    if (develop(batch->manager, &batch->recipe, &in, &out, &outcome) != PI_SUCCESS)
        complain(source, pinion_last_error());
    else if (!png_image_write_to_file(&written, target, 0, out.pixels, 0, NULL))
        complain(target, written.message);
    else
        is_done = printf("%s: %zux%zu in %zu tile%s, on %s\n", target, in.width, in.height,
                         outcome.tiles, outcome.tiles == 1 ? "" : "s", outcome.device) > 0;
    free(in.pixels);
    free(out.pixels);
    return is_done;
}

static void *work(void *shared) {
    Batch *batch = shared;
    for (size_t i = batch->next++; i < batch->count; i = batch->next++)
        if (!process(batch, batch->paths[2 * i], batch->paths[2 * i + 1]))
            batch->has_failed = true;
    return NULL;
}

int main(int argc, char **argv) {
    static const struct option known[] = {{"exposure", 1, NULL, 'e'}, {"blur", 1, NULL, 'b'},
                                          {"contrast", 1, NULL, 'c'}, {"threads", 1, NULL, 't'},
                                          {"help", 0, NULL, 'H'},     {NULL}};
    double stops = 0.5, sigma = 2, contrast = 0.5;
    size_t thread_count = 4;
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (letter) {
        case 'e': stops = number("exposure", optarg, -10, 10); break;
        case 'b': sigma = number("blur", optarg, 0, MAX_RADIUS / 3.); break;
        case 'c': contrast = number("contrast", optarg, -1, 1); break;
        case 't': thread_count = whole_number("threads", optarg, 1, MAX_THREADS); break;
        default: fputs(usage, letter == 'H' ? stdout : stderr); return letter == 'H' ? 0 : 2;
        }
    }
    if (optind == argc || (argc - optind) % 2 != 0) {
        fputs(usage, stderr);
        return 2;
    }

    Batch batch = {NULL, recipe_for(stops, sigma, contrast), argv + optind,
                   (size_t)(argc - optind) / 2};
    const pinion_device_manager_options options = {sizeof options, .profiles = true,
                                                   .notify = print_notice};
    check(pinion_device_manager_create(&options, &batch.manager));
    pipeline_register(batch.manager);
    pthread_t threads[MAX_THREADS];
    for (size_t i = 0; i < thread_count; ++i)
        if (pthread_create(&threads[i], NULL, work, &batch) != 0)
            die("cannot start thread %zu", i);
    for (size_t i = 0; i < thread_count; ++i)
        pthread_join(threads[i], NULL);
    print_profile();
    pinion_device_manager_release(batch.manager);
    return batch.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
