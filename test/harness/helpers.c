// Making and reading the objects that most tests need.
#include "harness.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("\"%s\" does not contain \"%s\"\n", text, part);
        _fail(file, line);
    }
}

void check_result(pi_result got, pi_result wanted, const char *cause, const char *file, int line) {
    char *message = NULL;
    const pi_result last = pi->piPluginGetLastError(&message);
    if (got != wanted || (got != PI_SUCCESS && last != got)) {
        print_error("got %d, wanted %d; the last error is %d: %s\n", got, wanted, last, message);
        _fail(file, line);
    }
    check_contains(message, cause, file, line);
}

void check_runtime(pi_result got, pi_result wanted, const char *cause, const char *file, int line) {
    if (got != wanted) {
        print_error("got %d, wanted %d; the last error is: %s\n", got, wanted, pinion_last_error());
        _fail(file, line);
    }
    check_contains(pinion_last_error(), cause, file, line);
}

void *scratch(size_t size) {
    const size_t rounded = size / 128 * 128 + 128;
    return keep(KEPT_SCRATCH, memset(aligned_alloc(128, rounded), 0, rounded));
}

uint8_t *noise(size_t size) {
    uint8_t *bytes = scratch(size);
    for (size_t i = 0; i < size; ++i)
        bytes[i] = (uint8_t)random_below(256);
    return bytes;
}

// A relative path starts from the folder of the test program.
char *read_file(const char *path, size_t *size) {
    char program[PATH_MAX], full[2 * PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", program));
    snprintf(full, sizeof full, "%s/%s", path[0] == '/' ? "" : dirname(program), path);
    FILE *file = fopen(full, "rb");
    if (!file) {
        fail_msg("cannot open %s", full);
        return NULL;
    }
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    fseek(file, 0, SEEK_SET);
    char *contents = scratch(*size + 1);
    *size = fread(contents, 1, *size, file);
    fclose(file);
    return contents;
}

void await_count(const atomic_int *count, int wanted) {
    for (int waited = 0; *count < wanted && waited < 300000; ++waited)
        usleep(100);
    assert_int_equal(*count, wanted);
}

void linger(void) {
    usleep(20000);
}

pi_queue new_queue(pi_queue_properties flags) {
    pi_queue made = NULL;
    OK(pi->piQueueCreate(context, device, flags, &made));
    return KEEP(made);
}

pi_event *event_slot(void) {
    return (pi_event *)keep(KEPT_EVENT, scratch(sizeof(pi_event)));
}

pi_event new_user_event(void) {
    pi_event *slot = event_slot();
    OK(ext->pinionUserEventCreate(context, slot));
    return *slot;
}

pi_int32 status_of(pi_event event) {
    return ASK(pi_int32, piEventGetInfo, event, PI_EVENT_INFO_COMMAND_EXECUTION_STATUS);
}

pi_mem new_buffer(size_t size, const void *contents) {
    pi_mem made = NULL;
    OK(pi->piMemBufferCreate(context, PI_MEM_FLAGS_ACCESS_RW | PI_MEM_FLAGS_HOST_PTR_COPY, size,
                             contents ? (void *)contents : scratch(size), &made, NULL));
    return KEEP(made);
}

pi_mem new_sub_buffer(pi_mem parent, size_t origin, size_t size) {
    pi_mem made = NULL;
    OK(pi->piMemBufferPartition(parent, 0, PI_BUFFER_CREATE_TYPE_REGION,
                                &(pi_buffer_region_struct){origin, size}, &made));
    return KEEP(made);
}

void *read_buffer(pi_mem buffer) {
    const size_t size = ASK(size_t, piMemGetInfo, buffer, PI_MEM_SIZE);
    void *contents = scratch(size);
    OK(pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, 0, size, contents, NO_EVENTS));
    return contents;
}

void *new_usm(pi_usm_type type, size_t size) {
    const pi_device_info support = type == PI_MEM_TYPE_HOST ? PI_DEVICE_INFO_USM_HOST_SUPPORT
                                   : type == PI_MEM_TYPE_DEVICE
                                       ? PI_DEVICE_INFO_USM_DEVICE_SUPPORT
                                       : PI_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT;
    if (!ASK(pi_bitfield, piDeviceGetInfo, device, support))
        skip_because("the device has no USM of this type");
    void *pointer = NULL;
    if (type == PI_MEM_TYPE_HOST)
        OK(pi->piextUSMHostAlloc(&pointer, context, NULL, size, 0));
    else if (type == PI_MEM_TYPE_DEVICE)
        OK(pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, size, 0));
    else
        OK(pi->piextUSMSharedAlloc(&pointer, context, device, NULL, size, 0));
    return keep(KEPT_USM, pointer);
}

void *read_usm(const void *pointer, size_t size) {
    void *contents = scratch(size);
    OK(pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, contents, pointer, size, NO_EVENTS));
    return contents;
}

pi_program new_program(const char *source) {
    if (!DEVICE_INFO(pi_bool, COMPILER_AVAILABLE))
        skip_because("the device has no compiler");
    pi_program made = NULL;
    OK(ext->pinionProgramCreateWithSource(context, source, 0, &made));
    return KEEP(made);
}

pi_program program_from_binary(const void *binary, size_t size) {
    pi_program made = NULL;
    const unsigned char *bytes = binary;
    OK(pi->piProgramCreateWithBinary(context, 1, &device, &size, &bytes, 0, NULL, NULL, &made));
    OK(pi->piProgramBuild(KEEP(made), 0, NULL, NULL, NULL, NULL));
    return made;
}

pi_kernel kernel_of(pi_program program, const char *name) {
    pi_kernel made = NULL;
    OK(pi->piKernelCreate(program, name, &made));
    return KEEP(made);
}

pi_kernel build_kernel(const char *source, const char *options, const char *name) {
    pi_program program = new_program(source);
    OK(pi->piProgramBuild(program, 0, NULL, options, NULL, NULL));
    return kernel_of(program, name);
}

void *binary_of(pi_program program, size_t *size) {
    *size = ASK(size_t, piProgramGetInfo, program, PI_PROGRAM_INFO_BINARY_SIZES);
    void *binary = scratch(*size);
    OK(pi->piProgramGetInfo(program, PI_PROGRAM_INFO_BINARIES, sizeof binary, (void *)&binary,
                            NULL));
    return binary;
}

void *read_spirv(const char *file, size_t *size) {
    if (!*ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_IL_VERSION) ||
        !DEVICE_INFO(pi_bool, COMPILER_AVAILABLE))
        skip_because("the device builds no SPIR-V");
    char path[128];
    snprintf(path, sizeof path, "%s.spv", file);
    return read_file(path, size);
}

pi_program spirv_program(const char *file) {
    size_t size = 0;
    const void *words = read_spirv(file, &size);
    pi_program made = NULL;
    OK(pi->piProgramCreate(context, words, size, &made));
    return KEEP(made);
}

bool kernels_are_spirv(void) {
    return getenv("KERNELS_AS_SPIRV") != NULL;
}

pi_program load_program(const char *file) {
    static struct Built {
        const char *file;
        void *binary;
        size_t size;
    } built[16];
    struct Built *entry = built;
    while (entry->file && strcmp(entry->file, file) != 0)
        ++entry;
    if (entry->file)
        return program_from_binary(entry->binary, entry->size);

    char path[128];
    size_t size = 0;
    if (!DEVICE_INFO(pi_bool, COMPILER_AVAILABLE)) {
        snprintf(path, sizeof path, "%s.bin", file);
        const char *prebuilt = read_file(path, &size);
        return program_from_binary(prebuilt, size);
    }
    snprintf(path, sizeof path, "%s.cl", file);
    pi_program program =
        kernels_are_spirv() ? spirv_program(file) : new_program(read_file(path, &size));
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    const void *binary = binary_of(program, &size);
    *entry = (struct Built){file, memcpy(malloc(size), binary, size), size};
    return program;
}

pi_kernel load_kernel(const char *file, const char *name) {
    return kernel_of(load_program(file), name);
}

void set_mem(pi_kernel kernel, pi_uint32 index, pi_mem mem) {
    OK(pi->piextKernelSetArgMemObj(kernel, index, NULL, &mem));
}

void set_pointer(pi_kernel kernel, pi_uint32 index, void *pointer) {
    OK(pi->piextKernelSetArgPointer(kernel, index, sizeof pointer, (const void *)&pointer));
}

void launch(pi_kernel kernel, size_t global, size_t local) {
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &global, local ? &local : NULL,
                                 NO_EVENTS));
}
