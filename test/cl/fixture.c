#include "fixture.h"

#include <pthread.h>

struct OpenCl cl;

static struct {
    cl_int (*release)(void *);
    void *handle;
} owned[1024];
static size_t owned_count;
static atomic_int destroyed_count;

static pthread_mutex_t message_mutex = PTHREAD_MUTEX_INITIALIZER;
static char message[2048];

static void hear(const char *text, const void *data, size_t size, void *user_data) {
    (void)data, (void)size, (void)user_data;
    pthread_mutex_lock(&message_mutex);
    snprintf(message, sizeof message, "%s", text);
    pthread_mutex_unlock(&message_mutex);
}

void cl_check(cl_int got, cl_int wanted, const char *cause, const char *file, int line) {
    if (got == CL_SUCCESS && wanted == CL_SUCCESS)
        return;
    char heard[sizeof message];
    pthread_mutex_lock(&message_mutex);
    memcpy(heard, message, sizeof heard);
    message[0] = 0;
    pthread_mutex_unlock(&message_mutex);
    if (got == wanted && strstr(heard, cause))
        return;
    print_error("got %d, '%s'; wanted %d, '%s'\n", got, heard, wanted, cause);
    _fail(file, line);
}

void cl_keep(void (*release)(void), void *handle) {
    assert_true(owned_count < LENGTH(owned));
    owned[owned_count].release = (cl_int(*)(void *))release;
    owned[owned_count++].handle = handle;
}

static void count_destruction(cl_context gone, void *user_data) {
    (void)gone, (void)user_data;
    ++destroyed_count;
}

// Parents go before their children, and before their work is done: any order must be safe.
static void release_owned(void) {
    const size_t count = owned_count;
    owned_count = 0;
    for (size_t i = 0; i < count; ++i)
        CL_OK(owned[i].release(owned[i].handle));
    await_count(&destroyed_count, 1);
}

void cl_set_up(void) {
    setenv("OCL_ICD_VENDORS", plugin->path, 1);
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_DEFAULT, 1, &cl.device, NULL));
    cl.context = CL_NEW(clCreateContext, NULL, 1, &cl.device, hear, NULL);
    destroyed_count = 0;
    CL_OK(clSetContextDestructorCallback(cl.context, count_destruction, NULL));
    before_release(release_owned);
    cl.queue = CL_NEW(clCreateCommandQueueWithProperties, cl.context, cl.device, NULL);
}

void *cl_extension(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(cl.platform, name);
    assert_non_null(function);
    return function;
}

cl_mem cl_new_buffer(size_t size, const void *contents) {
    return CL_NEW(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, size,
                  contents ? (void *)contents : scratch(size));
}

void *cl_read_buffer(cl_mem buffer) {
    const size_t size = CL_ASK(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    void *bytes = scratch(size);
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, size, bytes, NO_EVENTS));
    return bytes;
}

cl_program cl_build(const char *source, const char *options) {
    cl_program program = CL_NEW(clCreateProgramWithSource, cl.context, 1, &source, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

cl_kernel cl_build_kernel(const char *source, const char *options) {
    cl_program program = cl_build(source, options);
    return CL_NEW(clCreateKernel, program, "k");
}

cl_int cl_launch(cl_kernel kernel, size_t global) {
    return clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &global, NULL, NO_EVENTS);
}

cl_int cl_status_of(cl_event event) {
    return CL_ASK(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}
