// Every call of the dispatch table, with a bad handle where the loader would have found a good one.
#include "fixture.h"

enum { SLOT_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *) };
#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

static bool is_for_direct3d(size_t slot) {
    return (slot >= SLOT(clGetDeviceIDsFromD3D10KHR) &&
            slot <= SLOT(clEnqueueReleaseD3D10ObjectsKHR)) ||
           (slot >= SLOT(clGetDeviceIDsFromD3D11KHR) &&
            slot <= SLOT(clEnqueueReleaseDX9MediaSurfacesKHR));
}

static bool starts_with_no_handle(size_t slot) {
    const size_t slots[] = {SLOT(clGetPlatformIDs),        SLOT(clCreateContext),
                            SLOT(clCreateContextFromType), SLOT(clUnloadCompiler),
                            SLOT(clWaitForEvents),         SLOT(clGetExtensionFunctionAddress),
                            SLOT(clGetGLContextInfoKHR),   SLOT(clSVMFree)};
    for (size_t i = 0; i < LENGTH(slots); ++i)
        if (slots[i] == slot)
            return true;
    return false;
}

// On x86-64 a function ignores the arguments that it does not take, and these are all words.
typedef intptr_t (*AnyCall)(const void *, ...);

CL_TEST(each_call_is_there_and_refuses_a_handle_that_is_not_the_drivers) {
    const AnyCall *table = *(const AnyCall **)cl.context;
    const void *foreign[8] = {foreign};
    const void *bad[] = {NULL, foreign, context}; // the last is a handle of PI
    for (size_t slot = 0; slot < SLOT_COUNT; ++slot) {
        if (is_for_direct3d(slot))
            continue;
        if (!table[slot])
            fail_msg("slot %zu is null", slot);
        for (size_t i = 0; i < LENGTH(bad) && !starts_with_no_handle(slot); ++i) {
            const intptr_t result =
                table[slot](bad[i], 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
            const cl_int code = (cl_int)result;
            const bool is_about_a_handle =
                code == CL_INVALID_PLATFORM || code == CL_INVALID_DEVICE ||
                code == CL_INVALID_CONTEXT || code == CL_INVALID_COMMAND_QUEUE ||
                code == CL_INVALID_MEM_OBJECT || code == CL_INVALID_SAMPLER ||
                code == CL_INVALID_PROGRAM || code == CL_INVALID_KERNEL || code == CL_INVALID_EVENT;
            char *text = NULL;
            // A call that makes something gives null, so its code is read from the thread's last
            // error.
            if (!is_about_a_handle && slot != SLOT(clGetExtensionFunctionAddressForPlatform))
                assert_true(result == 0 && pi->piPluginGetLastError(&text) != PI_SUCCESS &&
                            strstr(text, bad[i] ? "no live" : "is null"));
        }
    }
}
