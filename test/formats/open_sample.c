// open_sample code|checkpoint FILE: uses a stored file on the best device, and prints the result.
#include <pinion/pinion.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(pi_result result) {
    if (result == PI_SUCCESS)
        return;
    fprintf(stderr, "%s\n", pinion_last_error());
    exit(1);
}

static void run_code(pinion_device *device, const char *path) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    const pinion_code code = {sizeof code, NULL, bytes,
                              file ? fread(bytes, 1, sizeof bytes, file) : 0};
    if (file)
        fclose(file);
    pinion_program *program = NULL;
    pinion_memory *memory = NULL;
    int value = 40;
    check(pinion_build_code(device, &code, &program));
    check(pinion_allocate(device, sizeof value, &value, &memory));
    check(pinion_run(program, "add", PINION_GRID(1),
                     PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE((int){2}))));
    check(pinion_read(memory, &value, sizeof value));
    printf("%d\n", value);
    pinion_memory_release(memory);
    pinion_program_release(program);
}

static void restore(pinion_device *device, const char *path) {
    pinion_checkpoint *checkpoint = NULL;
    pinion_ring *ring = NULL;
    void *mirror = NULL;
    size_t size = 0;
    check(pinion_checkpoint_open(path, &checkpoint));
    check(pinion_ring_create(device, 5, sizeof(int), NULL, &ring));
    check(pinion_checkpoint_restore(checkpoint, 0, ring));
    check(pinion_ring_download(ring));
    check(pinion_ring_get_mirror(ring, &mirror));
    const char *note = pinion_checkpoint_get_note(checkpoint, &size);
    const int *v = mirror;
    printf("%.*s: %d %d %d %d %d\n", (int)size, note, v[0], v[1], v[2], v[3], v[4]);
    pinion_ring_release(ring);
    pinion_checkpoint_close(checkpoint);
}

int main(int argc, char **argv) {
    pinion_device *device = NULL;
    if (argc != 3)
        return 2;
    check(pinion_open(NULL, &device));
    (strcmp(argv[1], "code") == 0 ? run_code : restore)(device, argv[2]);
    pinion_close(device);
    return 0;
}
