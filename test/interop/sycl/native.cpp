// SYCL and OpenCL calls on the same objects. It needs DPC++ 2025 or later, and -lOpenCL.
#define CL_TARGET_OPENCL_VERSION 300
#include "programs/cases.h"

#include <sycl/backend/opencl.hpp>

using namespace sycl;

static cl_kernel adding_kernel(cl_context context) {
    const char *source = "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
    cl_kernel add = clCreateKernel(program, "add", nullptr);
    CHECK(add != nullptr && clReleaseProgram(program) == CL_SUCCESS);
    return add;
}

CASE(native_handles_answer_opencl_s_queries) {
    cl_command_queue own = get_native<backend::opencl>(queue);
    cl_context context = get_native<backend::opencl>(queue.get_context()), owner = nullptr;
    CHECK(clGetCommandQueueInfo(own, CL_QUEUE_CONTEXT, sizeof owner, &owner, nullptr) == 0);
    CHECK(owner == context);
    char name[256] = "";
    clGetDeviceInfo(get_native<backend::opencl>(queue.get_device()), CL_DEVICE_NAME, 256, name,
                    nullptr);
    CHECK(name == queue.get_device().get_info<info::device::name>());

    for (cl_event done : get_native<backend::opencl>(queue.single_task([] {})))
        CHECK(clWaitForEvents(1, &done) == CL_SUCCESS && clReleaseEvent(done) == CL_SUCCESS);
    CHECK(clReleaseCommandQueue(own) == CL_SUCCESS && clReleaseContext(context) == CL_SUCCESS);
}

CASE(a_host_task_runs_an_opencl_kernel_on_a_buffer) {
    cl_context context = get_native<backend::opencl>(queue.get_context());
    cl_kernel add = adding_kernel(context);
    buffer<int> values(8);
    queue.submit([&](handler &h) {
        h.parallel_for(8, [all = accessor(values, h, write_only)](id<1> i) { all[i] = i; });
    });
    queue.submit([&](handler &h) {
        h.host_task([add, all = accessor(values, h)](interop_handle handle) {
            cl_mem memory = handle.get_native_mem<backend::opencl>(all).front();
            cl_command_queue own = handle.get_native_queue<backend::opencl>();
            const int amount = 10;
            const size_t count = 8;
            clSetKernelArg(add, 0, sizeof memory, &memory);
            clSetKernelArg(add, 1, sizeof amount, &amount);
            clEnqueueNDRangeKernel(own, add, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
            clFinish(own);
            clReleaseCommandQueue(own);
        });
    });
    CHECK(each_is(host_accessor(values), 8, [](size_t i) { return i + 10; }));
    CHECK(clReleaseKernel(add) == CL_SUCCESS && clReleaseContext(context) == CL_SUCCESS);
}

CASE(sycl_objects_are_made_from_opencl_s) {
    cl_device_id id = get_native<backend::opencl>(queue.get_device());
    cl_context own_context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    cl_command_queue own = clCreateCommandQueueWithProperties(own_context, id, nullptr, nullptr);
    cl_mem memory = clCreateBuffer(own_context, 0, 8 * sizeof(int), nullptr, nullptr);
    int values[8] = {20};
    CHECK(clEnqueueFillBuffer(own, memory, values, sizeof(int), 0, sizeof values, 0, nullptr,
                              nullptr) == CL_SUCCESS);
    CHECK(clFinish(own) == CL_SUCCESS);
    {
        const context shared = make_context<backend::opencl>(own_context);
        sycl::queue made = make_queue<backend::opencl>(own, shared);
        CHECK(made.get_device() == make_device<backend::opencl>(id));
        buffer<int> cells = make_buffer<backend::opencl, int>(memory, shared);
        made.submit([&](handler &h) {
            h.parallel_for(8, [all = accessor(cells, h)](item<1> i) { all[i] += i; });
        });
        made.wait_and_throw();
    }
    CHECK(clEnqueueReadBuffer(own, memory, CL_TRUE, 0, sizeof values, values, 0, nullptr,
                              nullptr) == CL_SUCCESS);
    CHECK(each_is(values, 8, [](size_t i) { return i + 20; }));
    CHECK((clReleaseMemObject(memory) | clReleaseCommandQueue(own) |
           clReleaseContext(own_context)) == CL_SUCCESS);
}
