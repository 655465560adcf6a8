// Rings in files.
#include "rings.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static char folder[64], path[96];

// The folder is empty then, so no draft was left behind.
static void remove_folder(void) {
    unlink(path);
    assert_int_equal(rmdir(folder), 0);
}

static void begin(void) {
    open_managed(NULL);
    assert_non_null(mkdtemp(strcpy(folder, "/tmp/pinion café XXXXXX")));
    snprintf(path, sizeof path, "%s/saved rings", folder);
    at_test_end(remove_folder);
}

static void write_file(const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void check_restored(size_t index, pinion_ring *ring, const void *expected, size_t size) {
    pinion_checkpoint *checkpoint = NULL;
    DONE(pinion_checkpoint_open(path, &checkpoint));
    const pi_result result = pinion_checkpoint_restore(checkpoint, index, ring);
    pinion_checkpoint_close(checkpoint);
    DONE(result);
    assert_memory_equal(downloaded(ring), expected, size);
}

TEST(a_checkpoint_is_the_same_whatever_the_rotation_and_the_period) {
    begin();
    const pinion_ring_options mapped = {0}, copying = {.always_copies = true};
    pinion_ring *rings[] = {new_ring(100, 12, mapped), new_ring(7, 1, copying)};
    DONE(pinion_ring_rotate(rings[0], 33));
    const uint8_t *first = filled_with_noise(rings[0]), *second = filled_with_noise(rings[1]);
    DONE(pinion_checkpoint_save(path, 2, rings, "step 9", 7));
    check_restored(0, new_ring(100, 12, copying), first, 1200);
    pinion_ring *turned = new_ring(7, 1, mapped);
    DONE(pinion_ring_rotate(turned, -2));
    check_restored(1, turned, second, 7);

    pinion_checkpoint *checkpoint = NULL;
    size_t count = 0, size = 0;
    DONE(pinion_checkpoint_open(path, &checkpoint));
    assert_string_equal(pinion_checkpoint_get_note(checkpoint, &size), "step 9");
    assert_true(pinion_checkpoint_get_shape(checkpoint, 0, &count, &size) && count == 100 &&
                size == 12);
    assert_false(pinion_checkpoint_get_shape(checkpoint, 2, &count, &size));
    REFUSED(INVALID_VALUE, "has 100 elements of 12 bytes, but this one has 300 of 4",
            pinion_checkpoint_restore(checkpoint, 0, new_ring(300, 4, mapped)));
    REFUSED(INVALID_VALUE, "has 2 rings", pinion_checkpoint_restore(checkpoint, 2, turned));
    pinion_checkpoint_close(checkpoint);
}

TEST(a_checkpoint_of_version_1_opens) {
    static const char stored[] = "pinion-checkpoint 1\n"
                                 "\2\0\0\0\0\0\0\0"
                                 "hi"
                                 "\2\0\0\0\0\0\0\0"
                                 "\6\0\0\0\0\0\0\0"
                                 "aabbcc"
                                 "\xE8\xFF\xC1\x05\xC8\x47\x94\x4B"
                                 "PNSEAL01";
    begin();
    write_file(stored, sizeof stored - 1);
    check_restored(0, new_ring(3, 2, (pinion_ring_options){0}), "aabbcc", 6);
}

TEST(a_damaged_checkpoint_is_refused_with_its_name) {
    begin();
    pinion_ring *ring = new_ring(10, 4, (pinion_ring_options){0});
    pinion_checkpoint *checkpoint = NULL;
    REFUSED(OUT_OF_RESOURCES, "No such file", pinion_checkpoint_open(path, &checkpoint));
    REFUSED(INVALID_VALUE, "Is a directory", pinion_checkpoint_open(folder, &checkpoint));
    REFUSED(INVALID_VALUE, "not a plain file", pinion_checkpoint_save(folder, 1, &ring, NULL, 0));
    DONE(pinion_checkpoint_save(path, 1, &ring, NULL, 0));
    char bytes[256];
    FILE *file = fopen(path, "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    for (size_t at = 0; at < size; ++at) {
        write_file(bytes, at);
        REFUSED(INVALID_BINARY, "saved rings: ", pinion_checkpoint_open(path, &checkpoint));
        bytes[at] ^= 2;
        write_file(bytes, size);
        REFUSED(INVALID_BINARY, at == 18 ? "format version \"3\"" : "saved rings: ",
                pinion_checkpoint_open(path, &checkpoint));
        bytes[at] ^= 2;
    }
}

TEST(a_save_that_fails_leaves_the_earlier_checkpoint) {
    begin();
    pinion_ring *ring = new_ring(1000, 4, (pinion_ring_options){0});
    const uint8_t *earlier = filled_with_noise(ring);
    DONE(pinion_checkpoint_save(path, 1, &ring, NULL, 0));
    filled_with_noise(ring);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, limit.rlim_max});
    const pi_result result = pinion_checkpoint_save(path, 1, &ring, NULL, 0);
    setrlimit(RLIMIT_FSIZE, &limit);
    REFUSED(OUT_OF_RESOURCES, "File too large", result);
    check_restored(0, ring, earlier, 4000);
}
