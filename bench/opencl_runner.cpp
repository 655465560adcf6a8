#include "runner.h"
#include "support/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include "front/cl/command_buffer_khr.h"

#include <optional>

namespace bench {
namespace {

void check(cl_int result) {
    if (result != CL_SUCCESS)
        pinion::fail(PI_ERROR_UNKNOWN, "an OpenCL call failed with code {}", result);
}

template <class Function, class... Args>
auto create(Function function, Args... arguments) {
    cl_int result = CL_SUCCESS;
    const auto object = function(arguments..., &result);
    check(result);
    return object;
}

// A peer may have another revision of cl_khr_command_buffer, but these five are the same in all.
struct CommandBufferCalls {
    explicit CommandBufferCalls(cl_device_id device) {
        cl_platform_id platform = nullptr;
        check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr));
        const auto find = [&]<class Function>(Function *&call, const char *name) {
            call = reinterpret_cast<Function *>(
                clGetExtensionFunctionAddressForPlatform(platform, name));
            if (!call)
                pinion::fail(PI_ERROR_UNSUPPORTED_FEATURE, "a peer lacks {}", name);
        };
        find(create, "clCreateCommandBufferKHR");
        find(add_launch, "clCommandNDRangeKernelKHR");
        find(finalize, "clFinalizeCommandBufferKHR");
        find(enqueue, "clEnqueueCommandBufferKHR");
        find(release, "clReleaseCommandBufferKHR");
    }

    pinion_clCreateCommandBufferKHR_fn create;
    pinion_clCommandNDRangeKernelKHR_fn add_launch;
    pinion_clFinalizeCommandBufferKHR_fn finalize;
    pinion_clEnqueueCommandBufferKHR_fn enqueue;
    pinion_clReleaseCommandBufferKHR_fn release;
};

cl_platform_id platform_of(const std::string &vendor) {
    cl_platform_id platforms[8] = {};
    check(clGetPlatformIDs(std::size(platforms), platforms, nullptr));
    for (cl_platform_id platform : platforms) {
        char name[256] = "";
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr);
        if (platform && std::string_view(name).find(vendor) != std::string::npos)
            return platform;
    }
    pinion::fail(PI_ERROR_DEVICE_NOT_FOUND, "no OpenCL platform has '{}' in its name", vendor);
}

class OpenClRunner final : public CpuRunner {
public:
    OpenClRunner(const std::string &source, const std::string &vendor) {
        check(clGetDeviceIDs(platform_of(vendor), CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
        context_ = create(clCreateContext, nullptr, 1U, &device_, nullptr, nullptr);
        queue_ = create(clCreateCommandQueue, context_, device_, 0U);
        build(source);
    }

    OpenClRunner(const std::string &source, const std::vector<uintptr_t> &handles)
        : queue_(reinterpret_cast<cl_command_queue>(handles[0])) {
        check(clGetCommandQueueInfo(queue_, CL_QUEUE_DEVICE, sizeof device_, &device_, nullptr));
        check(clGetCommandQueueInfo(queue_, CL_QUEUE_CONTEXT, sizeof context_, &context_, nullptr));
        check(clRetainCommandQueue(queue_));
        check(clRetainContext(context_));
        for (size_t i = 1; i < handles.size(); ++i)
            check(clRetainMemObject(buffers_.emplace_back(reinterpret_cast<cl_mem>(handles[i]))));
        build(source);
    }

    ~OpenClRunner() override {
        if (graph_)
            graph_calls_->release(graph_);
        for (cl_mem buffer : buffers_)
            clReleaseMemObject(buffer);
        clReleaseKernel(kernel_);
        clReleaseProgram(program_);
        clReleaseCommandQueue(queue_);
        clReleaseContext(context_);
    }

    std::string device_name() override {
        char version[256];
        check(clGetDeviceInfo(device_, CL_DEVICE_VERSION, sizeof version, version, nullptr));
        return version;
    }

    void add_buffer(const std::vector<float> &contents) override {
        buffers_.push_back(create(clCreateBuffer, context_, cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                                  contents.size() * sizeof(float),
                                  const_cast<float *>(contents.data())));
    }

    void add_image(const std::vector<float> &contents, size_t width) override {
        const cl_image_format format{CL_RGBA, CL_FLOAT};
        const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, contents.size() / 4 / width};
        buffers_.push_back(create(clCreateImage, context_, cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                                  &format, &shape, const_cast<float *>(contents.data())));
    }

    void use_kernel(const char *name, const std::vector<size_t> &buffers) override {
        clReleaseKernel(kernel_);
        kernel_ = create(clCreateKernel, program_, name);
        for (unsigned i = 0; i < buffers.size(); ++i)
            set_argument(i, sizeof(cl_mem), static_cast<const void *>(&buffers_[buffers[i]]));
    }

    void set_argument(unsigned index, size_t size, const void *value) override {
        check(clSetKernelArg(kernel_, index, size, value));
    }

    void launch(unsigned dimensions, const size_t *global, const size_t *local) override {
        check(clEnqueueNDRangeKernel(queue_, kernel_, dimensions, nullptr, global, local, 0,
                                     nullptr, nullptr));
    }

    void launch_with_event() override {
        const size_t one = 1;
        cl_event event = nullptr;
        check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &one, &one, 0, nullptr, &event));
        check(clReleaseEvent(event));
    }

    // The queue is in order, and so are the commands that are recorded for it.
    void record_chain(size_t count, size_t global) override {
        const CommandBufferCalls &calls = graph_calls_.emplace(device_);
        graph_ = create(calls.create, 1U, &queue_, nullptr);
        for (size_t i = 0; i < count; ++i)
            check(calls.add_launch(graph_, nullptr, nullptr, kernel_, 1, nullptr, &global, nullptr,
                                   0, nullptr, nullptr, nullptr));
        check(calls.finalize(graph_));
    }

    // A peer may count the graph as still pending for a moment after its queue has finished.
    void replay() override {
        constexpr int most_tries = 1'000'000;
        cl_int status = CL_INVALID_OPERATION;
        for (int i = 0; status == CL_INVALID_OPERATION && i < most_tries; ++i)
            status = graph_calls_->enqueue(0, nullptr, graph_, 0, nullptr, nullptr);
        check(status);
    }

    void copy(size_t source, size_t target, size_t size) override {
        check(clEnqueueCopyBuffer(queue_, buffers_[source], buffers_[target], 0, 0, size, 0,
                                  nullptr, nullptr));
    }

    void read(size_t buffer, void *host, size_t size) override {
        check(clEnqueueReadBuffer(queue_, buffers_[buffer], CL_TRUE, 0, size, host, 0, nullptr,
                                  nullptr));
    }

    void finish() override { check(clFinish(queue_)); }

private:
    void build(const std::string &source) {
        const char *text = source.c_str();
        program_ = create(clCreateProgramWithSource, context_, 1U, &text, nullptr);
        check(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
    }
    cl_device_id device_ = nullptr;
    cl_context context_;
    cl_command_queue queue_;
    cl_program program_;
    cl_kernel kernel_ = nullptr;
    std::optional<CommandBufferCalls> graph_calls_;
    pinion_cl_command_buffer_khr graph_ = nullptr;
    std::vector<cl_mem> buffers_;
};

} // namespace

std::unique_ptr<CpuRunner> opencl_runner(const std::string &source, const std::string &vendor) {
    return std::make_unique<OpenClRunner>(source, vendor);
}

std::unique_ptr<Runner> opencl_runner(const std::string &source, PluginRunner &other) {
    return std::make_unique<OpenClRunner>(source, other.native_handles());
}

} // namespace bench
