// The platform, devices, contexts and handles.
#include "fixture.h"

static bool lists(const char *names, const char *name) {
    const char *at = strstr(names, name);
    return at && (at[strlen(name)] == ' ' || at[strlen(name)] == 0);
}

CL_TEST(the_platform_is_pinions_and_its_extensions_are_every_devices) {
    assert_contains(CL_ASK_ALL(clGetPlatformInfo, cl.platform, CL_PLATFORM_NAME), "Pinion");
    assert_contains(CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_VERSION), "OpenCL 3.0 ");
    assert_string_equal(CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_VENDOR), "Pinion");
    const char *own = CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS);
    const cl_name_version *common =
        CL_ASK_ALL(clGetPlatformInfo, cl.platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION);
    const size_t count =
        CL_ASK_SIZE(clGetPlatformInfo, cl.platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION) /
        sizeof *common;
    assert_true(count > 20);
    for (size_t i = 0; i < count; ++i)
        assert_true(lists(own, common[i].name) != (strcmp(common[i].name, "cl_khr_icd") == 0));
    assert_null(clGetExtensionFunctionAddressForPlatform(cl.platform, "clNoSuchCall"));
}

CL_TEST(a_gpu_has_a_pci_address_and_the_emulator_has_none) {
    const char *own = CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS);
    const bool is_gpu = CL_DEVICE_INFO(cl_device_type, TYPE) == CL_DEVICE_TYPE_GPU;
    assert_int_equal(is_gpu, strcmp(plugin->name, "emulator") != 0);
    assert_int_equal(lists(own, "cl_khr_pci_bus_info"), is_gpu);
    if (!is_gpu)
        return;
    const cl_device_pci_bus_info_khr at =
        CL_DEVICE_INFO(cl_device_pci_bus_info_khr, PCI_BUS_INFO_KHR);
    char text[32];
    snprintf(text, sizeof text, "%04x:%02x:%02x.%x", at.pci_domain, at.pci_bus, at.pci_device,
             at.pci_function);
    assert_int_equal(
        strcasecmp(text, ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_PCI_ADDRESS)), 0);
}

CL_TEST(devices_are_chosen_by_type_and_by_the_setting) {
    cl_uint count = 9;
    CL_FAILS(DEVICE_NOT_FOUND, "",
             clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count));
    assert_int_equal(count, 0);
    CL_FAILS(INVALID_DEVICE_TYPE, "", clGetDeviceIDs(cl.platform, 0, 0, NULL, &count));
    cl_device_id all[8], chosen = NULL;
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, LENGTH(all), all, &count));
    assert_true(count > 1);
    setenv("PINION_ICD_DEVICE", "1", 1);
    const cl_int code = clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_DEFAULT, 1, &chosen, &count);
    unsetenv("PINION_ICD_DEVICE");
    CL_OK(code);
    assert_ptr_equal(chosen, all[1]);
    assert_int_equal(count, 1);
}

CL_TEST(queries_that_only_pi_has_are_refused) {
    size_t size = 0;
    CL_FAILS(
        INVALID_VALUE, "",
        clGetDeviceInfo(cl.device, PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_3D, 0, NULL, &size));
}

CL_TEST(absent_features_are_absent_in_the_queries_and_in_the_calls) {
    assert_false(CL_DEVICE_INFO(cl_bool, PIPE_SUPPORT));
    CL_REFUSES(INVALID_OPERATION, "pipes", clCreatePipe, cl.context, 0, 4, 4, NULL);
    assert_int_equal(CL_DEVICE_INFO(cl_bitfield, DEVICE_ENQUEUE_CAPABILITIES), 0);
    CL_FAILS(INVALID_OPERATION, "queues on the device",
             clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue));
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    CL_REFUSES(INVALID_QUEUE_PROPERTIES, "on the device", clCreateCommandQueueWithProperties,
               cl.context, cl.device, on_device);
    assert_int_equal(CL_DEVICE_INFO(cl_uint, PARTITION_MAX_SUB_DEVICES), 0);
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_uint count = 0;
    CL_FAILS(INVALID_VALUE, "", clCreateSubDevices(cl.device, equally, 0, NULL, &count));
    CL_REFUSES(INVALID_CONTEXT, "OpenGL", clCreateFromGLBuffer, cl.context, 0, 1);
}

CL_TEST(the_limit_on_constant_buffers_fits_an_int) {
    assert_in_range(CL_DEVICE_INFO(cl_ulong, MAX_CONSTANT_BUFFER_SIZE), 64 << 10, INT32_MAX);
}

CL_TEST(sub_groups_make_independent_progress_as_their_extension_demands) {
    assert_non_null(
        strstr(CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS), "cl_khr_subgroups"));
    assert_true(CL_DEVICE_INFO(cl_bool, SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS));
}

CL_TEST(a_context_reports_its_properties_and_refuses_bad_ones) {
    const cl_context_properties own = (cl_context_properties)cl.platform;
    const cl_context_properties good[] = {CL_CONTEXT_PLATFORM, own, CL_CONTEXT_INTEROP_USER_SYNC,
                                          CL_TRUE, 0};
    cl_context made = CL_NEW(clCreateContextFromType, good, CL_DEVICE_TYPE_DEFAULT, NULL, NULL);
    assert_int_equal(CL_ASK_SIZE(clGetContextInfo, made, CL_CONTEXT_PROPERTIES), sizeof good);
    assert_memory_equal(CL_ASK_ALL(clGetContextInfo, made, CL_CONTEXT_PROPERTIES), good,
                        sizeof good);
    assert_int_equal(CL_ASK_SIZE(clGetContextInfo, cl.context, CL_CONTEXT_PROPERTIES), 0);

    const cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, own, CL_CONTEXT_PLATFORM, own, 0};
    const cl_context_properties unknown[] = {CL_CONTEXT_PLATFORM, own, 0x7777, 1, 0};
    CL_REFUSES(INVALID_PROPERTY, "", clCreateContext, twice, 1, &cl.device, NULL, NULL);
    CL_REFUSES(INVALID_PROPERTY, "", clCreateContext, unknown, 1, &cl.device, NULL, NULL);
    CL_REFUSES(INVALID_VALUE, "", clCreateContext, NULL, 1, &cl.device, NULL, &made);
}

static char order[4];

static void note_turn(cl_context gone, void *letter) {
    (void)gone;
    order[strlen(order)] = *(const char *)letter;
}

CL_TEST(a_contexts_destructor_callbacks_run_last_first_after_its_last_child) {
    cl_context made = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    cl_mem child = CL_MAKE(clCreateBuffer, made, 0, 4, NULL);
    memset(order, 0, sizeof order);
    CL_OK(clSetContextDestructorCallback(made, note_turn, "a"));
    CL_OK(clSetContextDestructorCallback(made, note_turn, "b"));
    CL_OK(clReleaseContext(made));
    assert_string_equal(order, "");
    CL_OK(clReleaseMemObject(child));
    assert_string_equal(order, "ba");
}

// A loader follows any handle's first word, so these reach the driver.
CL_TEST(a_handle_of_the_wrong_type_or_driver_is_refused_by_name) {
    cl_mem buffer = cl_new_buffer(4, NULL);
    const void *foreign[2] = {foreign};
    int value = 0;
    CL_FAILS(INVALID_COMMAND_QUEUE, "clFinish: command_queue is 0x",
             clFinish((cl_command_queue)buffer));
    CL_FAILS(INVALID_MEM_OBJECT, "no live memory object",
             clEnqueueReadBuffer(cl.queue, (cl_mem)cl.queue, CL_TRUE, 0, 4, &value, NO_EVENTS));
    CL_FAILS(INVALID_MEM_OBJECT, "buffer is 0x",
             clEnqueueReadBuffer(cl.queue, (cl_mem)foreign, CL_TRUE, 0, 4, &value, NO_EVENTS));
    CL_FAILS(INVALID_EVENT_WAIT_LIST, "event_wait_list[0]",
             clEnqueueMarkerWithWaitList(cl.queue, 1, (cl_event *)&buffer, NULL));
    CL_FAILS(INVALID_KERNEL, "kernel is 0x", clReleaseKernel((cl_kernel)buffer));
    assert_int_equal(CL_ASK(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1);
}

static void *opencl_handle(const void *handle) {
    void *found = NULL;
    OK(ext->pinionGetOpenCLHandle(handle, &found));
    return found;
}

CL_TEST(a_pi_object_is_an_opencl_object_too) {
    pi_mem buffer = new_buffer(sizeof(int), NULL);
    cl_mem same = opencl_handle(buffer);
    assert_ptr_equal(opencl_handle(device), cl.device);
    assert_ptr_equal(CL_ASK(cl_context, clGetMemObjectInfo, same, CL_MEM_CONTEXT),
                     opencl_handle(context));
    CL_OK(clEnqueueFillBuffer(opencl_handle(queue), same, &(int){42}, sizeof(int), 0, sizeof(int),
                              NO_EVENTS));
    assert_int_equal(*(int *)read_buffer(buffer), 42);

    OK(pi->piMemRetain(buffer));
    assert_int_equal(CL_ASK(cl_uint, clGetMemObjectInfo, same, CL_MEM_REFERENCE_COUNT), 2);
    CL_OK(clReleaseMemObject(same));
    FAILS(INVALID_VALUE, "no handle", ext->pinionGetOpenCLHandle(same, &(void *){NULL}));
}
