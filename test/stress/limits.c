// Input past a stated limit is refused before it is read, and so at once and with no memory.
#include "stress.h"

#include <sys/mman.h>

static const size_t too_much = ((size_t)1 << 30) + 4;
static char *huge;

static void unmap(void) {
    munmap(huge, too_much);
}

// Reading past its first page would be a crash.
static char *starting_with(const char *start) {
    huge = mmap(huge, too_much, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | (huge ? MAP_FIXED : 0), -1,
                0);
    assert_int_equal(mprotect(huge, 4096, PROT_READ | PROT_WRITE), 0);
    return memcpy(huge, start, strlen(start) + 1);
}

TEST(code_of_over_a_gibibyte) {
    at_test_end(unmap);
    open_managed("");
    const char *cause = "over the limit of 1073741824";
    const char *starts[] = {"kernel", "\x03\x02\x23\x07", "\177ELF", "pinion-pack 1\n"};
    for (size_t i = 0; i < LENGTH(starts); ++i) {
        const char *text = starting_with(starts[i]);
        const unsigned char *bytes = (const unsigned char *)text;
        pi_program program = NULL;
        FAILS(INVALID_VALUE, cause,
              ext->pinionProgramCreateWithSource(context, text, too_much, &program));
        FAILS(INVALID_VALUE, cause,
              pi->piProgramCreateWithBinary(context, 1, &device, &too_much, &bytes, 0, NULL, NULL,
                                            &program));
        if (*ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_IL_VERSION))
            FAILS(INVALID_VALUE, cause, pi->piProgramCreate(context, bytes, too_much, &program));
        REFUSED(INVALID_VALUE, cause, pinion_register_source(NULL, text, too_much, NULL, NULL));
        REFUSED(INVALID_VALUE, cause, pinion_register_code(NULL, bytes, too_much, NULL, NULL));
        const pinion_code code = {sizeof code, .binary = bytes, .binary_size = too_much};
        REFUSED(INVALID_VALUE, cause, pinion_build_code(managed, &code, program_slot()));
        pi_device_binary_struct image = {1, PI_DEVICE_BINARY_OFFLOAD_KIND_SYCL,
                                         .DeviceTargetSpec = "spir64", .BinaryStart = bytes,
                                         .BinaryEnd = bytes + too_much};
        const pi_device_binaries_struct all = {1, 1, &image};
        REFUSED(INVALID_VALUE, cause, pinion_register_binaries(NULL, &all, NULL));

        image.BinaryEnd = bytes + 64;
        image.EntriesBegin = (void *)huge;
        image.EntriesEnd = image.EntriesBegin + (1 << 20) + 1;
        REFUSED(INVALID_VALUE, "entries, over the limit of 1048576",
                pinion_register_binaries(NULL, &all, NULL));
    }
}

TEST(spirv_with_more_ids_than_the_specification_allows) {
    const uint32_t header[] = {0x07230203, 0x10000, 0, 1 << 22, 0};
    REFUSED(INVALID_BINARY, "IDs, over the limit of 4194303",
            pinion_register_code(NULL, header, sizeof header, NULL, NULL));
}

TEST(long_build_options) {
    if (strcmp(plugin->name, "opencl") == 0)
        skip_because("its driver takes the options");
    const size_t size = (64 << 10) + 1;
    const char *options = memset(scratch(size + 1), ' ', size);
    FAILS(INVALID_BUILD_OPTIONS, "over the limit of 65536",
          pi->piProgramBuild(new_program("kernel void k() {}"), 0, NULL, options, NULL, NULL));
}

TEST(a_code_object_s_metadata_that_is_nested_without_end) {
    if (strcmp(plugin->name, "hip") != 0)
        skip_because("only AMD's metadata is read before a driver has the code");
    size_t size = 0;
    unsigned char *code = binary_of(load_program("basic"), &size);
    size -= 16; // less the checksum
    char *owner = memmem(code, size, "AMDGPU\0", 8);
    assert_non_null(owner);
    memset(owner + 8, 0x91, 100); // MessagePack's list of one
    FAILS(INVALID_BINARY, "nested over 32 deep",
          pi->piProgramCreateWithBinary(context, 1, &device, &size, (const unsigned char **)&code,
                                        0, NULL, NULL, &(pi_program){NULL}));
}

TEST(long_settings_and_lists) {
    const size_t size = (1 << 20) + 1;
    const char *text = memset(scratch(size + 1), '#', size);
    use_devices(text);
    assert_contains(notices, "over the limit of 1048576");
    REFUSED(INVALID_VALUE, "over the limit of 4096",
            pinion_device_manager_set_list(devices, "long", text));
}
