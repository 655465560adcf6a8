// libpng's simplified reader would be shorter, but that of 1.6.39 garbles 16-bit interlaced files.
#include "png_reader.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum { MAX_PIXELS = 1 << 29, LEVELS = 1 << 16 };

static void stop(png_struct *png, const char *cause) {
    snprintf(png_get_error_ptr(png), CAUSE_SIZE, "%s", cause);
    png_longjmp(png, 1);
}

static void ignore(png_struct *png, const char *warning) {
    (void)png, (void)warning;
}

static void read_bytes(png_struct *png, png_byte *bytes, size_t size) {
    FILE *file = png_get_io_ptr(png);
    if (fread(bytes, 1, size, file) != size)
        png_error(png, feof(file) ? "the file is cut short" : strerror(errno));
}

// The power that brings a sample to sRGB, which PNG takes to have a gamma of 1 / 2.2.
static double correction_of(png_struct *png, png_info *info) {
    double gamma = 0;
    if (png_get_valid(png, info, PNG_INFO_sRGB) || !png_get_gAMA(png, info, &gamma))
        return 1;
    return fabs(2.2 * gamma - 1) < 0.05 ? 1 : 1 / (2.2 * gamma);
}

// From big-endian samples of 16 bits to bytes, in place. libpng's own gamma tables drop low bits.
static void narrow(uint8_t *samples, size_t count, double power) {
    uint8_t *colours = zeros(LEVELS, 1);
    for (size_t level = 0; level < LEVELS; ++level)
        colours[level] = (uint8_t)lround(255 * pow((double)level / (LEVELS - 1), power));
    for (size_t i = 0; i < count; ++i) {
        const unsigned level = samples[2 * i] << 8 | samples[2 * i + 1];
        samples[i] = i % 4 == 3 ? (uint8_t)((level + 128) / 257) : colours[level];
    }
    free(colours);
}

static void decode(png_struct *png, png_info *info, Picture *picture) {
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, info);
    picture->width = png_get_image_width(png, info);
    picture->height = png_get_image_height(png, info);
    const size_t count = picture->width * picture->height;
    if (count > MAX_PIXELS)
        png_error(png, "it has more than 2^29 pixels");

    const double power = correction_of(png, info);
    const bool is_wide = png_get_bit_depth(png, info) == 16 || power != 1;
    png_set_expand(png);
    if (is_wide)
        png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const size_t pitch = png_get_rowbytes(png, info);
    uint8_t *samples = calloc(picture->height, pitch);
    if (!samples)
        png_error(png, "there is no memory for its pixels");
    picture->pixels = (void *)samples;
    for (int pass = 0; pass < passes; ++pass)
        for (size_t y = 0; y < picture->height; ++y)
            png_read_row(png, samples + y * pitch, NULL);
    png_read_end(png, NULL);
    if (is_wide)
        narrow(samples, 4 * count, power);
}

static bool try_to_decode(png_struct *png, png_info *info, Picture *picture) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    decode(png, info, picture);
    return true;
}

bool read_png(const char *path, Picture *picture, char cause[CAUSE_SIZE]) {
    *picture = (Picture){0};
    FILE *file = fopen(path, "rb");
    if (!file) {
        snprintf(cause, CAUSE_SIZE, "%s", strerror(errno));
        return false;
    }
    png_struct *png = png_create_read_struct(PNG_LIBPNG_VER_STRING, cause, stop, ignore);
    png_info *info = png_create_info_struct(png);
    if (!info)
        die("there is no memory to read %s", path);
    png_set_read_fn(png, file, read_bytes);
    const bool is_read = try_to_decode(png, info, picture);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    if (!is_read) {
        free(picture->pixels);
        *picture = (Picture){0};
    }
    return is_read;
}
