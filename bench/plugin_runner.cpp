#include "runner.h"
#include "support/error.h"

#include <pinion/loader.h>

namespace bench {
namespace {

class TableRunner final : public PluginRunner {
public:
    TableRunner(const char *name, const std::string &code, Form form) : name_(name) {
        const pinion_loader_options options{sizeof options, name};
        pinion_loader_open(&options, &loader_);
        const pinion_plugin *plugin = pinion_loader_get(loader_, 0);
        const char *reason = plugin->reason;
        if (!plugin->ext || plugin->ext->pinionPluginGetAbsenceReason(&reason) != PI_SUCCESS ||
            *reason)
            pinion::fail(PI_ERROR_DEVICE_NOT_FOUND, "{}: {}", plugin->path, reason);
        pi_ = plugin->pi;
        pi_platform platform = nullptr;
        check(pi_->piPlatformsGet(1, &platform, nullptr));
        check(pi_->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 1, &device_, nullptr));
        check(pi_->piContextCreate(nullptr, 1, &device_, nullptr, nullptr, &context_));
        check(pi_->piQueueCreate(context_, device_, 0, &queue_));
        const size_t size = code.size();
        const auto *bytes = reinterpret_cast<const unsigned char *>(code.data());
        check(form == Form::source
                  ? plugin->ext->pinionProgramCreateWithSource(context_, code.c_str(), 0, &program_)
                  : pi_->piProgramCreateWithBinary(context_, 1, &device_, &size, &bytes, 0, nullptr,
                                                   nullptr, &program_));
        check(pi_->piProgramBuild(program_, 0, nullptr, "", nullptr, nullptr));
    }

    ~TableRunner() override {
        pi_->piextCommandBufferRelease(graph_);
        for (pi_mem buffer : buffers_)
            pi_->piMemRelease(buffer);
        pi_->piKernelRelease(kernel_);
        pi_->piProgramRelease(program_);
        pi_->piQueueRelease(queue_);
        pi_->piContextRelease(context_);
        pinion_loader_close(loader_);
    }

    std::string device_name() override {
        char name[256];
        check(pi_->piDeviceGetInfo(device_, PI_DEVICE_INFO_NAME, sizeof name, name, nullptr));
        return pinion::format("the {} plugin on {}", name_, name);
    }

    void add_buffer(const std::vector<float> &contents) override {
        check(pi_->piMemBufferCreate(
            context_, PI_MEM_FLAGS_HOST_PTR_COPY, contents.size() * sizeof(float),
            const_cast<float *>(contents.data()), &buffers_.emplace_back(), nullptr));
    }

    void add_image(const std::vector<float> &contents, size_t width) override {
        const pi_image_format format{PI_IMAGE_CHANNEL_ORDER_RGBA, PI_IMAGE_CHANNEL_TYPE_FLOAT};
        const pi_image_desc shape{PI_MEM_TYPE_IMAGE2D, width, contents.size() / 4 / width};
        check(pi_->piMemImageCreate(context_, PI_MEM_FLAGS_HOST_PTR_COPY, &format, &shape,
                                    const_cast<float *>(contents.data()),
                                    &buffers_.emplace_back()));
    }

    void use_kernel(const char *name, const std::vector<size_t> &buffers) override {
        pi_->piKernelRelease(kernel_);
        check(pi_->piKernelCreate(program_, name, &kernel_));
        for (unsigned i = 0; i < buffers.size(); ++i)
            check(pi_->piextKernelSetArgMemObj(kernel_, i, nullptr, &buffers_[buffers[i]]));
    }

    void set_argument(unsigned index, size_t size, const void *value) override {
        check(pi_->piKernelSetArg(kernel_, index, size, value));
    }

    void launch(unsigned dimensions, const size_t *global, const size_t *local) override {
        check(pi_->piEnqueueKernelLaunch(queue_, kernel_, dimensions, nullptr, global, local, 0,
                                         nullptr, nullptr));
    }

    void launch_with_event() override {
        const size_t one = 1;
        pi_event event = nullptr;
        check(pi_->piEnqueueKernelLaunch(queue_, kernel_, 1, nullptr, &one, &one, 0, nullptr,
                                         &event));
        check(pi_->piEventRelease(event));
    }

    void record_chain(size_t count, size_t global) override {
        check(pi_->piextCommandBufferCreate(context_, device_, nullptr, &graph_));
        for (pi_ext_sync_point i = 0, last = 0; i < count; ++i)
            check(pi_->piextCommandBufferNDRangeKernel(graph_, kernel_, 1, nullptr, &global,
                                                       nullptr, i != 0, i != 0 ? &last : nullptr,
                                                       &last));
        check(pi_->piextCommandBufferFinalize(graph_));
    }

    void replay() override {
        check(pi_->piextEnqueueCommandBuffer(graph_, queue_, 0, nullptr, nullptr));
    }

    void copy(size_t source, size_t target, size_t size) override {
        check(pi_->piEnqueueMemBufferCopy(queue_, buffers_[source], buffers_[target], 0, 0, size, 0,
                                          nullptr, nullptr));
    }

    void read(size_t buffer, void *host, size_t size) override {
        check(pi_->piEnqueueMemBufferRead(queue_, buffers_[buffer], PI_TRUE, 0, size, host, 0,
                                          nullptr, nullptr));
    }

    void finish() override { check(pi_->piQueueFinish(queue_)); }

    std::vector<uintptr_t> native_handles() override {
        std::vector<uintptr_t> handles(1);
        check(pi_->piextQueueGetNativeHandle(queue_, handles.data(), nullptr));
        for (pi_mem buffer : buffers_)
            check(pi_->piextMemGetNativeHandle(buffer, nullptr, &handles.emplace_back()));
        return handles;
    }

private:
    void check(pi_result result) const {
        if (char *message = nullptr; result != PI_SUCCESS) {
            pi_->piPluginGetLastError(&message);
            pinion::fail(result, "{}", message);
        }
    }

    std::string name_;
    pinion_loader *loader_ = nullptr;
    const pi_function_table *pi_;
    pi_device device_ = nullptr;
    pi_context context_ = nullptr;
    pi_queue queue_ = nullptr;
    pi_program program_ = nullptr;
    pi_kernel kernel_ = nullptr;
    pi_ext_command_buffer graph_ = nullptr;
    std::vector<pi_mem> buffers_;
};

} // namespace

std::unique_ptr<PluginRunner> plugin_runner(const char *plugin, const std::string &code,
                                            Form form) {
    return std::make_unique<TableRunner>(plugin, code, form);
}

} // namespace bench
