// What the tests of the OpenCL front share. They call it through the system's loader.
//
// Each CL_TEST gets a new context of OpenCL's making, over the plugin's first device, and an
// in-order queue. What it gives to CL_KEEP is released afterwards, and the test fails if its
// context then stays alive.
#ifndef PINION_TEST_CL_FIXTURE_H
#define PINION_TEST_CL_FIXTURE_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "harness.h"

#include <CL/cl_icd.h>

extern struct OpenCl {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} cl;

#define CL_TEST(name)              \
    static void name##_body(void); \
    TEST(name) {                   \
        cl_set_up();               \
        name##_body();             \
    }                              \
    static void name##_body(void)
void cl_set_up(void);

// The call succeeds; or it gives `code`, and the context's callback a message that contains
// `cause`.
#define CL_OK(call) cl_check(call, CL_SUCCESS, "", __FILE__, __LINE__)
#define CL_FAILS(code, cause, call) cl_check(call, CL_##code, cause, __FILE__, __LINE__)
void cl_check(cl_int got, cl_int wanted, const char *cause, const char *file, int line);

// For a call that returns what it makes. Its errcode_ret is left out of the arguments.
#define CL_MAKE(function, ...)                             \
    __extension__({                                        \
        cl_int code_ = 1;                                  \
        __auto_type made_ = function(__VA_ARGS__, &code_); \
        CL_OK(code_);                                      \
        assert_non_null(made_);                            \
        made_;                                             \
    })
#define CL_NEW(function, ...) CL_KEEP(CL_MAKE(function, __VA_ARGS__))
#define CL_REFUSES(code, cause, function, ...)      \
    do {                                            \
        cl_int code_ = CL_SUCCESS;                  \
        assert_null(function(__VA_ARGS__, &code_)); \
        CL_FAILS(code, cause, code_);               \
    } while (0)

// The answer to a query, which must have the size of `type`.
#define CL_ASK(type, function, ...)                                             \
    __extension__({                                                             \
        type answer_;                                                           \
        size_t size_ = 0;                                                       \
        CL_OK(function(__VA_ARGS__, sizeof answer_, (void *)&answer_, &size_)); \
        assert_int_equal(size_, sizeof answer_);                                \
        answer_;                                                                \
    })
#define CL_ASK_SIZE(function, ...)                      \
    __extension__({                                     \
        size_t bytes_ = 1;                              \
        CL_OK(function(__VA_ARGS__, 0, NULL, &bytes_)); \
        bytes_;                                         \
    })
// An answer of any size, such as text, in memory that lasts until the test ends.
#define CL_ASK_ALL(function, ...)                                \
    __extension__({                                              \
        const size_t size_ = CL_ASK_SIZE(function, __VA_ARGS__); \
        void *all_ = scratch(size_ + 1);                         \
        CL_OK(function(__VA_ARGS__, size_, all_, NULL));         \
        all_;                                                    \
    })
#define CL_DEVICE_INFO(type, query) CL_ASK(type, clGetDeviceInfo, cl.device, CL_DEVICE_##query)
// A call of an extension, as in CL_EXTENSION(clMemFreeINTEL)(cl.context, pointer).
#define CL_EXTENSION(name) ((name##_fn)cl_extension(#name))
void *cl_extension(const char *name);

#define CL_KEEP(handle)                                      \
    __extension__({                                          \
        __auto_type kept_ = handle;                          \
        cl_keep((void (*)(void)) _Generic(kept_,             \
                    cl_context: clReleaseContext,            \
                    cl_command_queue: clReleaseCommandQueue, \
                    cl_event: clReleaseEvent,                \
                    cl_mem: clReleaseMemObject,              \
                    cl_sampler: clReleaseSampler,            \
                    cl_program: clReleaseProgram,            \
                    cl_kernel: clReleaseKernel),             \
                kept_);                                      \
        kept_;                                               \
    })
void cl_keep(void (*release)(void), void *handle);

// `contents` may be null for zeros.
cl_mem cl_new_buffer(size_t size, const void *contents);
void *cl_read_buffer(cl_mem buffer);
cl_program cl_build(const char *source, const char *options);
// The kernel named "k".
cl_kernel cl_build_kernel(const char *source, const char *options);
#define CL_SET(kernel, index, type, ...) \
    CL_OK(clSetKernelArg(kernel, index, sizeof(type), (const void *)&(type){__VA_ARGS__}))
// In one dimension, with the work-group's size left to the device.
cl_int cl_launch(cl_kernel kernel, size_t global);
cl_int cl_status_of(cl_event event);

#endif
