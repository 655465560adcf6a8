// The calls of features that the driver lacks. A loader calls a slot without testing it, so each of
// these has a function that refuses, with the code that the specification asks for.
#include "front/cl/table.h"

namespace pinion::front::cl {
namespace {

struct Absence {
    const char *call;
    cl_int code;
    const char *reason;
};

/// Assign `enter` to a slot. The call's first handle, of type Subject, is checked first.
template <const Absence &absence, class Subject>
struct Refusal {
    template <class Result, class First, class... Rest>
    static Result enter(First subject, [[maybe_unused]] Rest... rest) {
        const pi_result refused = guarded(absence.call, [&] {
            if (!from_handle<Api, Subject>(subject))
                fail_bad_handle("the first argument", subject, Subject::kind,
                                Subject::kind.invalid);
            fail(error(absence.code), "{}", absence.reason);
        });
        const cl_int code = conclude<Api>(refused, subject);
        if constexpr (std::is_pointer_v<Result>) {
            if (cl_int *errcode_ret = std::get<sizeof...(Rest) - 1>(std::tuple(rest...)))
                *errcode_ret = code;
            return nullptr;
        } else {
            return code;
        }
    }
};

#define PINION_CL_REFUSE(name, Subject, code, reason)           \
    do {                                                        \
        static constexpr Absence absence{#name, code, reason};  \
        table.dispatch.name = Refusal<absence, Subject>::enter; \
    } while (false)

void bind_absent_sharing(Table &table) {
    static constexpr const char *reason = "sharing with OpenGL and EGL is not supported";
    PINION_CL_REFUSE(clCreateFromGLBuffer, Context, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clCreateFromGLTexture, Context, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clCreateFromGLTexture2D, Context, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clCreateFromGLTexture3D, Context, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clCreateFromGLRenderbuffer, Context, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clCreateEventFromGLsyncKHR, Context, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clGetGLObjectInfo, Mem, CL_INVALID_GL_OBJECT, reason);
    PINION_CL_REFUSE(clGetGLTextureInfo, Mem, CL_INVALID_GL_OBJECT, reason);
    PINION_CL_REFUSE(clEnqueueAcquireGLObjects, Queue, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clEnqueueReleaseGLObjects, Queue, CL_INVALID_CONTEXT, reason);
    PINION_CL_REFUSE(clCreateFromEGLImageKHR, Context, CL_INVALID_OPERATION, reason);
    PINION_CL_REFUSE(clCreateEventFromEGLSyncKHR, Context, CL_INVALID_OPERATION, reason);
    PINION_CL_REFUSE(clEnqueueAcquireEGLObjectsKHR, Queue, CL_INVALID_OPERATION, reason);
    PINION_CL_REFUSE(clEnqueueReleaseEGLObjectsKHR, Queue, CL_INVALID_OPERATION, reason);
    table.dispatch.clGetGLContextInfoKHR = [](auto... /*arguments*/) -> cl_int {
        return guarded("clGetGLContextInfoKHR",
                       [] { fail(PI_ERROR_INVALID_OPERATION, "{}", reason); });
    };
}

} // namespace

// The slots for Direct3D stay null: no loader for Linux has those calls.
void bind_absent_features(Table &table) {
    bind_absent_sharing(table);
    PINION_CL_REFUSE(clCreateSubDevices, Device, CL_INVALID_VALUE,
                     "the device cannot be partitioned");
    PINION_CL_REFUSE(clCreateSubDevicesEXT, Device, CL_INVALID_VALUE,
                     "the device cannot be partitioned");
    PINION_CL_REFUSE(clCreatePipe, Context, CL_INVALID_OPERATION, "pipes are not supported");
    PINION_CL_REFUSE(clGetPipeInfo, Mem, CL_INVALID_MEM_OBJECT, "pipes are not supported");
    PINION_CL_REFUSE(clSetDefaultDeviceCommandQueue, Context, CL_INVALID_OPERATION,
                     "queues on the device are not supported");
    PINION_CL_REFUSE(clEnqueueNativeKernel, Queue, CL_INVALID_OPERATION,
                     "native kernels are not supported");
    PINION_CL_REFUSE(clCreateProgramWithBuiltInKernels, Context, CL_INVALID_VALUE,
                     "no device has built-in kernels");
    PINION_CL_REFUSE(clSetProgramReleaseCallback, Program, CL_INVALID_OPERATION,
                     "programs have no destructors to report on");
    PINION_CL_REFUSE(clSetCommandQueueProperty, Queue, CL_INVALID_OPERATION,
                     "a queue's properties can change only on a device of OpenCL 1.0");
}

} // namespace pinion::front::cl
