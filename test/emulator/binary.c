// Programs written in C, and binaries that must be refused.
#include "c_program.h"

#include <glob.h>
#include <unistd.h>

TEST(a_kernel_in_plain_c_runs) {
    pi_kernel kernel = c_kernel("scale");
    pi_mem values = new_buffer(16, (float[]){1, 2, 3, 4});
    set_mem(kernel, 0, values);
    SET_VALUE(kernel, 1, float, 1.5F);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, &(size_t){1}, &(size_t){3}, NULL, NO_EVENTS));
    assert_memory_equal(read_buffer(values), ((float[]){1, 3, 4.5F, 6}), 16);
}

TEST(a_kernel_in_c_sees_the_extents_of_buffers_and_images) {
    pi_kernel kernel = c_kernel("measure");
    pi_mem image = NULL, out = new_sub_buffer(new_buffer(100, NULL), 8, 32);
    const pi_image_desc desc = {PI_MEM_TYPE_IMAGE2D, 3, 2, .image_row_pitch = 5};
    OK(pi->piMemImageCreate(
        context, PI_MEM_FLAGS_HOST_PTR_USE,
        &(pi_image_format){PI_IMAGE_CHANNEL_ORDER_R, PI_IMAGE_CHANNEL_TYPE_UNORM_INT8}, &desc,
        "abc..def..", &image));
    set_mem(kernel, 0, out);
    set_mem(kernel, 1, KEEP(image));
    launch(kernel, 1, 0);
    assert_memory_equal(read_buffer(out), ((size_t[]){32, 3, 2, 'f'}), 32);
}

TEST(each_program_has_its_own_global_variables) {
    pi_kernel kernels[] = {c_kernel("count_launches"), c_kernel("count_launches")};
    pi_mem count = new_buffer(sizeof(int), NULL);
    for (int turn = 0; turn < 4; ++turn) {
        set_mem(kernels[turn % 2], 0, count);
        launch(kernels[turn % 2], 1, 0);
        assert_int_equal(*(int *)read_buffer(count), turn / 2 + 1);
    }
}

TEST(many_live_programs_leave_descriptors_for_the_application) {
    for (int i = 0; i < 400; ++i)
        c_kernel("scale");
    glob_t descriptors;
    assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &descriptors), 0);
    const size_t count = descriptors.gl_pathc;
    globfree(&descriptors);
    assert_in_range(count, 3, 300);
}

static pi_result create(const void *binary, size_t size) {
    const unsigned char *bytes = binary;
    return pi->piProgramCreateWithBinary(context, 1, &device, &size, &bytes, 0, NULL, NULL,
                                         &(pi_program){NULL});
}

TEST(a_binary_for_another_processor_or_format_is_refused) {
    size_t size = 0;
    char *binary = read_file("libc_kernels.so", &size);
    const pinion_program_target plain = {PINION_KERNEL_ABI_VERSION, ""};
    pinion_program_target *target = memmem(binary, size, &plain, sizeof plain);
    assert_non_null(target);
    strcpy(target->features, "sse3 teleport");
    FAILS(INVALID_BINARY, "needs teleport", create(binary, size));
    target->abi_version = 99;
    FAILS(INVALID_BINARY, "format version 99", create(binary, size));

    binary = read_file(realpath(plugin->path, scratch(4096)), &size);
    FAILS(INVALID_BINARY, "lacks PINION_PROGRAM", create(binary, size));
    for (size_t cut = 1; cut < size; cut += 1 + cut / 2)
        FAILS(INVALID_BINARY, cut < 4 ? "not an ELF file" : "cut short", create(binary, cut));
}

TEST(the_image_that_needs_most_of_this_processor_is_selected) {
    size_t sizes[2];
    const unsigned char *codes[] = {(unsigned char *)read_file("libc_kernels.so", &sizes[0]),
                                    binary_of(load_program("basic"), &sizes[1])};
    pi_device_binary_struct images[2];
    for (int i = 0; i < 2; ++i)
        images[i] = (pi_device_binary_struct){
            .DeviceTargetSpec = "host", .BinaryStart = codes[i], .BinaryEnd = codes[i] + sizes[i]};
    for (pi_uint32 best = 0; best < 2; ++best) {
        pi_uint32 selected = 9;
        OK(pi->piextDeviceSelectBinary(
            device, (pi_device_binary[]){&images[1 - best], &images[best]}, 2, &selected));
        assert_int_equal(selected, best);
    }
}

TEST(a_program_can_be_kept_as_a_file_for_profilers) {
    char folder[] = "/tmp/pinion caf\xC3\xA9 XXXXXX", pattern[64];
    assert_non_null(mkdtemp(folder));
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_KEEP", folder));
    c_kernel("scale");
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_KEEP", NULL));
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/program-*.so", folder);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    unlink(found.gl_pathv[0]);
    globfree(&found);
    assert_int_equal(rmdir(folder), 0);
}
