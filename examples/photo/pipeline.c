#include "pipeline.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

static const char source[] = {
#include "photo.cl.inc"
    0};

static const pi_image_format codes = {PI_IMAGE_CHANNEL_ORDER_RGBA,
                                      PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
static const pi_image_format light = {PI_IMAGE_CHANNEL_ORDER_RGBA, PI_IMAGE_CHANNEL_TYPE_FLOAT};

Recipe recipe_for(double stops, double sigma, double contrast) {
    Recipe recipe = {.gain = (float)exp2(stops), .radius = (int)ceil(3 * sigma)};
    for (int code = 0; code < 256; ++code) {
        const double v = code / 255.;
        recipe.linear[code] = (float)(v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4));
    }
    double sum = 0;
    for (int i = -recipe.radius; i <= recipe.radius; ++i)
        sum += recipe.weights[i + recipe.radius] =
            i == 0 ? 1 : (float)exp(-i * i / (2 * sigma * sigma));
    for (int i = 0; i <= 2 * recipe.radius; ++i)
        recipe.weights[i] /= (float)sum;
    for (int entry = 0; entry < CURVE_SIZE; ++entry) {
        const double linear = pow(entry / (CURVE_SIZE - 1.), 2);
        const double v =
            linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
        const double s_shaped = v * v * (3 - 2 * v);
        recipe.curve[entry] = (uint8_t)lround(255 * (v + contrast * (s_shaped - v)));
    }
    return recipe;
}

void pipeline_register(pinion_device_manager *manager) {
    check(pinion_device_manager_add_program(manager, "photo",
                                            &(pinion_code){sizeof(pinion_code), source}));
    check(pinion_device_manager_set_list(manager, "export", "*"));
}

// ---- The profile: each job adds its device's to one table ----

static struct Row {
    char device[32], tag[32];
    uint64_t count, nanoseconds;
} rows[256];
static pthread_mutex_t rows_mutex = PTHREAD_MUTEX_INITIALIZER;

static void add_to_profile(pinion_device *device) {
    const char *id = pinion_device_get_info(device)->id;
    pinion_profile_entry entries[16];
    size_t count = 0;
    pinion_device_get_profile(device, LENGTH(entries), entries, &count);
    pinion_device_reset_profile(device);
    pthread_mutex_lock(&rows_mutex);
    for (size_t i = 0; i < count && i < LENGTH(entries); ++i) {
        struct Row *row = rows;
        while (row < rows + LENGTH(rows) - 1 && row->count != 0 &&
               (strcmp(row->device, id) != 0 || strcmp(row->tag, entries[i].tag) != 0))
            ++row;
        snprintf(row->device, sizeof row->device, "%s", id);
        snprintf(row->tag, sizeof row->tag, "%s", entries[i].tag);
        row->count += entries[i].count;
        row->nanoseconds += entries[i].nanoseconds;
    }
    pthread_mutex_unlock(&rows_mutex);
}

void print_profile(void) {
    for (const struct Row *row = rows; row < rows + LENGTH(rows) && row->count != 0; ++row)
        printf("%-12s %-12s %6" PRIu64 " x %10.3f ms in all\n", row->device, row->tag, row->count,
               (double)row->nanoseconds / 1e6);
}

// ---- One picture ----

typedef struct {
    const Recipe *recipe;
    const Picture *in, *out;
    size_t finished_rows;

    // For the device that it is on now.
    pinion_device *device;
    pinion_program *program;
    pinion_memory *linear, *weights, *curve;
} Job;

static pi_result run_step(const Job *job, const char *kernel, const char *tag,
                          pinion_rectangle area, size_t argument_count,
                          const pinion_launch_argument *arguments) {
    const pinion_grid grid = {
        sizeof grid, {area.width, area.height}, .may_round_up = true, .tag = tag};
    return pinion_run(job->program, kernel, &grid, argument_count, arguments);
}

// `top` is the row of the picture at which the tile's plan starts.
static pi_result develop_tile(const Job *job, pinion_tile tile, size_t top) {
    const pinion_rectangle in = tile.input, out = tile.output;
    const Recipe *recipe = job->recipe;
    const size_t width = job->in->width;
    const pinion_part upload = {sizeof upload, .extent = {in.width, in.height},
                                .row_pitch = 4 * width};
    // The rows before this were finished on another device, and are only here as the margin.
    const size_t first = job->finished_rows > top + out.y ? job->finished_rows - top : out.y;
    if (first >= out.y + out.height)
        return PI_SUCCESS;
    const pinion_part download = {sizeof download, .origin = {out.x - in.x, first - in.y},
                                  .extent = {out.width, out.y + out.height - first},
                                  .row_pitch = 4 * width};
    const int across[2] = {1, 0}, down[2] = {0, 1}, last_entry = CURVE_SIZE - 1;

    // These come from the pool after the first tile. Each call runs only if all before it have.
    pinion_memory *pixels = NULL, *a = NULL, *b = NULL;
    pi_result result =
        pinion_allocate_image(job->device, codes, in.width, in.height, 0, NULL, &pixels);
    result = result ?: pinion_allocate_image(job->device, light, in.width, in.height, 0, NULL, &a);
    result = result ?: pinion_allocate_image(job->device, light, in.width, in.height, 0, NULL, &b);
    result =
        result ?: pinion_write_part(pixels, job->in->pixels[(top + in.y) * width + in.x], &upload);
    result =
        result
            ?: run_step(job, "expose", NULL, in,
                        PINION_ARGUMENTS(PINION_MEMORY(pixels), PINION_MEMORY(a),
                                         PINION_MEMORY(job->linear), PINION_VALUE(recipe->gain)));
    result = result
                 ?: run_step(job, "blur", "blur across", in,
                             PINION_ARGUMENTS(PINION_MEMORY(a), PINION_MEMORY(b),
                                              PINION_MEMORY(job->weights),
                                              PINION_VALUE(recipe->radius), PINION_VALUE(across)));
    result = result
                 ?: run_step(job, "blur", "blur down", in,
                             PINION_ARGUMENTS(PINION_MEMORY(b), PINION_MEMORY(a),
                                              PINION_MEMORY(job->weights),
                                              PINION_VALUE(recipe->radius), PINION_VALUE(down)));
    result = result
                 ?: run_step(job, "tone", NULL, in,
                             PINION_ARGUMENTS(PINION_MEMORY(a), PINION_MEMORY(pixels),
                                              PINION_MEMORY(job->curve), PINION_VALUE(last_entry)));
    result =
        result
            ?: pinion_read_part(pixels, job->out->pixels[(top + first) * width + out.x], &download);
    pinion_memory_release(pixels);
    pinion_memory_release(a);
    pinion_memory_release(b);
    return result;
}

// Does the rows that are not finished.
static pi_result develop_rest(Job *job, size_t *tiles) {
    const Recipe *recipe = job->recipe;
    const size_t radius = (size_t)recipe->radius;
    const size_t top = job->finished_rows > radius ? job->finished_rows - radius : 0;
    const pinion_picture needs = {sizeof needs,     job->in->width, job->in->height - top,
                                  .pixel_size = 16, .factor = 2.25, .overlap = radius};
    pinion_tile_plan plan = {sizeof plan};
    pi_result result = pinion_device_get_program(job->device, "photo", &job->program);
    result =
        result ?: pinion_allocate(job->device, sizeof recipe->linear, recipe->linear, &job->linear);
    result =
        result
            ?: pinion_allocate(job->device, sizeof recipe->weights, recipe->weights, &job->weights);
    result =
        result ?: pinion_allocate(job->device, sizeof recipe->curve, recipe->curve, &job->curve);
    result = result ?: pinion_plan_tiles(job->device, &needs, &plan);
    for (size_t i = 0; result == PI_SUCCESS && i < plan.count; ++i) {
        const pinion_tile tile = pinion_plan_get_tile(&plan, i);
        const size_t end = top + tile.output.y + tile.output.height;
        result = develop_tile(job, tile, top);
        *tiles += result == PI_SUCCESS;
        if (result == PI_SUCCESS && (i + 1) % plan.columns == 0 && end > job->finished_rows)
            job->finished_rows = end;
    }
    pinion_program_release(job->program);
    pinion_memory_release(job->linear);
    pinion_memory_release(job->weights);
    pinion_memory_release(job->curve);
    return result;
}

pi_result develop(pinion_device_manager *manager, const Recipe *recipe, const Picture *in,
                  const Picture *out, Outcome *outcome) {
    *outcome = (Outcome){0};
    for (size_t finished_rows = 0;;) {
        Job job = {recipe, in, out, finished_rows};
        const pi_result result = pinion_acquire(manager, "export", PINION_FOREVER, &job.device)
                                     ?: develop_rest(&job, &outcome->tiles);
        if (!job.device)
            return result;
        const bool was_lost = result != PI_SUCCESS && *pinion_device_get_failure(job.device);
        outcome->device = pinion_device_get_info(job.device)->id;
        finished_rows = job.finished_rows;
        add_to_profile(job.device);
        pinion_close(job.device);
        if (!was_lost)
            return result;
    }
}
