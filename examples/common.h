// What the two applications share.
#ifndef PINION_EXAMPLES_COMMON_H
#define PINION_EXAMPLES_COMMON_H

#include <pinion/pinion.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

__attribute__((noreturn, format(printf, 1, 2))) static inline void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static inline void check(pi_result result) {
    if (result != PI_SUCCESS)
        die("%s", pinion_last_error());
}

static inline void *zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        die("there is no memory for %zu times %zu bytes", count, size);
    return memory;
}

static inline double number(const char *option, const char *text, double least, double most) {
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        die("--%s is '%s', but must be a number from %g to %g", option, text, least, most);
    return value;
}

static inline size_t whole_number(const char *option, const char *text, double least, double most) {
    const double value = number(option, text, least, most);
    if (value != (double)(size_t)value)
        die("--%s is '%s', but must be a whole number", option, text);
    return (size_t)value;
}

static inline void print_notice(const char *text, void *unused) {
    (void)unused;
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

#endif
