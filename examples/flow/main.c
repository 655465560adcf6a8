// A lattice-Boltzmann solver for the flow past a cylinder, which streams by rotating rings.
#include "lattice.h"
#include "ranks.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <png.h>
#include <time.h>

static const char usage[] =
    "usage: [mpirun -n RANKS] flow [OPTION...]\n"
    "  --width N, --height N  cells (600 by 150)\n"
    "  --steps N              the step to stop at (20000)\n"
    "  --viscosity V          in lattice units (0.015)\n"
    "  --speed U              in the middle of the channel (0.08)\n"
    "  --channel              no cylinder, and compare with Poiseuille's profile\n"
    "  --picture FILE         a PNG of the speed (flow.png)\n"
    "  --velocities FILE      ux and uy as floats, column by column\n"
    "  --save FILE            write a checkpoint at the end\n"
    "  --load FILE            go on from one\n"
    "  --copy                 stream by copying\n";

typedef struct {
    Channel channel;
    uint64_t steps;
    const char *picture, *velocities, *save, *load;
    bool streams_by_copy;
} Options;

static Options parse(int argc, char **argv) {
    static const struct option known[] = {{"width", 1, NULL, 'w'},
                                          {"height", 1, NULL, 'h'},
                                          {"steps", 1, NULL, 'n'},
                                          {"viscosity", 1, NULL, 'v'},
                                          {"speed", 1, NULL, 'u'},
                                          {"channel", 0, NULL, 'c'},
                                          {"picture", 1, NULL, 'p'},
                                          {"velocities", 1, NULL, 'o'},
                                          {"save", 1, NULL, 's'},
                                          {"load", 1, NULL, 'l'},
                                          {"copy", 0, NULL, 'y'},
                                          {"help", 0, NULL, 'H'},
                                          {NULL}};
    Options options = {{600, 150, 0.015, 0.08, true}, 20000, "flow.png"};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (letter) {
        case 'w': options.channel.width = whole_number("width", optarg, rank_count, 30000); break;
        case 'h': options.channel.height = whole_number("height", optarg, 2, 30000); break;
        case 'n': options.steps = whole_number("steps", optarg, 0, 1e15); break;
        case 'v': options.channel.viscosity = number("viscosity", optarg, 1e-4, 1); break;
        case 'u': options.channel.speed = number("speed", optarg, 1e-6, 0.3); break;
        case 'c': options.channel.has_cylinder = false; break;
        case 'p': options.picture = optarg; break;
        case 'o': options.velocities = optarg; break;
        case 's': options.save = optarg; break;
        case 'l': options.load = optarg; break;
        case 'y': options.streams_by_copy = true; break;
        default: fputs(usage, letter == 'H' ? stdout : stderr); exit(letter == 'H' ? 0 : 2);
        }
    }
    if (optind < argc)
        die("'%s' is no option; see --help", argv[optind]);
    return options;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void run(Lattice *lattice, pinion_device *device, uint64_t last) {
    const uint64_t stride = (last - lattice->step + 9) / 10;
    const double cells = (double)(lattice->channel.width * lattice->channel.height);
    check(pinion_wait(device, PINION_FOREVER));
    while (lattice->step < last) {
        const uint64_t first = lattice->step;
        const double start = now();
        while (lattice->step < last && lattice->step < first + stride)
            lattice_step(lattice);
        check(pinion_wait(device, PINION_FOREVER));
        if (rank == 0)
            printf("step %" PRIu64 " of %" PRIu64 ": %.1f MLUPS\n", lattice->step, last,
                   cells * (double)(lattice->step - first) / (now() - start) / 1e6);
    }
}

// The largest anywhere, over the peak speed.
static double poiseuille_error(const Channel *channel, const float *velocities) {
    double worst = 0;
    for (size_t i = 0; i < channel->width * channel->height; ++i) {
        const double across = ((double)(i % channel->height) + 0.5) / (double)channel->height;
        const double exact = 4 * channel->speed * across * (1 - across);
        worst = fmax(worst, hypot(velocities[2 * i] - exact, velocities[2 * i + 1]));
    }
    return worst / channel->speed;
}

// From black through red and yellow to white. The cylinder is grey.
static void draw(const char *path, const Channel *channel, const float *velocities) {
    uint8_t(*pixels)[3] = zeros(channel->width * channel->height, sizeof *pixels);
    for (size_t i = 0; i < channel->width * channel->height; ++i) {
        const size_t x = i / channel->height, y = i % channel->height;
        const double heat = 2 * hypotf(velocities[2 * i], velocities[2 * i + 1]) / channel->speed;
        for (int c = 0; c < 3; ++c)
            pixels[(channel->height - 1 - y) * channel->width + x][c] =
                is_in_cylinder(channel, x, y) ? 128 : (uint8_t)(255 * fmin(fmax(heat - c, 0), 1));
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)channel->width,
                       .height = (png_uint_32)channel->height,
                       .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, path, 0, pixels, 0, NULL))
        die("%s: %s", path, image.message);
    free(pixels);
}

static void report(const Options *options, const float *velocities) {
    const size_t count = 2 * options->channel.width * options->channel.height;
    for (size_t i = 0; i < count; ++i)
        if (!(fabsf(velocities[i]) < 1))
            die("the flow has blown up; try more --viscosity or less --speed");
    if (!options->channel.has_cylinder)
        printf("error against Poiseuille's profile: %.3f%%\n",
               100 * poiseuille_error(&options->channel, velocities));
    if (options->velocities) {
        FILE *file = fopen(options->velocities, "wb");
        if (!file || fwrite(velocities, sizeof *velocities, count, file) != count ||
            fclose(file) != 0)
            die("%s: %m", options->velocities);
    }
    draw(options->picture, &options->channel, velocities);
    printf("wrote %s\n", options->picture);
}

int main(int argc, char **argv) {
    ranks_begin();
    const Options options = parse(argc, argv);
    setlinebuf(stdout);

    pinion_device_manager *manager = NULL;
    pinion_device *device = NULL;
    const pinion_device_manager_options talkative = {sizeof talkative, .notify = print_notice};
    check(pinion_device_manager_create(&talkative, &manager));
    check(pinion_choose(manager, &(pinion_choice){sizeof(pinion_choice), .by_local_rank = true},
                        &device));

    Lattice lattice = lattice_create(device, options.channel, options.streams_by_copy);
    const pinion_device_info *info = pinion_device_get_info(device);
    const char *copy_reason = pinion_ring_get_info(lattice.rings[0])->copy_reason;
    printf("rank %u on %s, %s: rings %s%s\n", rank, info->id, info->name,
           *copy_reason ? "copy, since " : "are mapped twice", copy_reason);
    if (options.load)
        lattice_load(&lattice, options.load);
    if (lattice.step > options.steps)
        die("the checkpoint is at step %" PRIu64 ", which is past --steps", lattice.step);
    run(&lattice, device, options.steps);
    if (options.save)
        lattice_save(&lattice, options.save);
    float *velocities = lattice_velocities(&lattice, device);
    if (rank == 0)
        report(&options, velocities);

    free(velocities);
    lattice_release(&lattice);
    pinion_close(device);
    pinion_device_manager_release(manager);
    ranks_end();
}
