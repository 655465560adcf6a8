#include "runner.h"
#include "support/error.h"

#include <pinion/gpu_kernel.h>

#include <cuda.h>

#include <array>
#include <cstring>

namespace bench {
namespace {

// Looks a function up once, and checks what each call gives.
#define CALL(function, ...)                                                       \
    do {                                                                          \
        static auto *const address = driver_.find<decltype(function)>(#function); \
        if (const CUresult result = address(__VA_ARGS__); result != CUDA_SUCCESS) \
            pinion::fail(PI_ERROR_UNKNOWN, #function " gave {}", int{result});    \
    } while (false)

// Its context is current from its first call until it finishes. So it pays for that once, as a raw
// program does, and the plugin has to switch for every call, as in a program that knows no CUDA.
class CudaRunner final : public Runner {
public:
    CudaRunner(const pinion::SharedLibrary &driver, const std::string &ptx,
               const std::vector<uintptr_t> &handles)
        : driver_(driver), stream_(reinterpret_cast<CUstream>(handles[0])),
          buffers_(handles.begin() + 1, handles.end()) {
        CALL(cuDevicePrimaryCtxRetain, &context_, 0);
        enter();
        CALL(cuModuleLoadDataEx, &module_, ptx.c_str(), 0, nullptr, nullptr);
        finish();
    }

    std::string device_name() override {
        int version = 0;
        CALL(cuDriverGetVersion, &version);
        return pinion::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
    }

    void add_buffer(const std::vector<float> & /*contents*/) override {
        pinion::fail(PI_ERROR_INVALID_OPERATION, "this runner uses the plugin's buffers");
    }

    void use_kernel(const char *name, const std::vector<size_t> &buffers) override {
        enter();
        CALL(cuModuleGetFunction, &function_, module_, name);
        shared_size_ = 0;
        for (unsigned i = 0; i < buffers.size(); ++i)
            set_argument(i, sizeof(CUdeviceptr), &buffers_[buffers[i]]);
    }

    // Arguments are set in order, and at most one is local.
    void set_argument(unsigned index, size_t size, const void *value) override {
        values_.at(index) = 0;
        if (value)
            std::memcpy(&values_[index], value, size);
        else
            shared_size_ = static_cast<unsigned>(size);
        parameters_.at(index) = &values_[index];
        parameters_.at(index + 1) = &grid_;
    }

    void launch(unsigned dimensions, const size_t *global, const size_t *local) override {
        enter();
        for (unsigned d = 0; d < 3; ++d) {
            const size_t size = d >= dimensions ? 1 : local ? local[d] : d == 0 ? 256 : 1;
            grid_.global_size[d] = d < dimensions ? global[d] : 1;
            grid_.local_size[d] = static_cast<uint32_t>(size);
            grid_.group_count[d] = static_cast<uint32_t>(size == 1 ? grid_.global_size[d]
                                                                   : grid_.global_size[d] / size);
        }
        grid_.dimensions = dimensions;
        const auto &[x, y, z] = grid_.group_count;
        const auto &[width, height, depth] = grid_.local_size;
        CALL(cuLaunchKernel, function_, x, y, z, width, height, depth, shared_size_, stream_,
             parameters_.data(), nullptr);
    }

    void copy(size_t source, size_t target, size_t size) override {
        enter();
        CALL(cuMemcpyAsync, buffers_[target], buffers_[source], size, stream_);
    }

    void read(size_t buffer, void *host, size_t size) override {
        enter();
        CALL(cuMemcpyAsync, reinterpret_cast<CUdeviceptr>(host), buffers_[buffer], size, stream_);
        finish();
    }

    void finish() override {
        enter();
        CALL(cuStreamSynchronize, stream_);
        CALL(cuCtxSetCurrent, nullptr);
        is_current_ = false;
    }

private:
    void enter() {
        if (!std::exchange(is_current_, true))
            CALL(cuCtxSetCurrent, context_);
    }

    const pinion::SharedLibrary &driver_;
    CUstream stream_;
    std::vector<CUdeviceptr> buffers_;
    CUcontext context_ = nullptr; // it and the module last until the process ends
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
    bool is_current_ = false;
    std::array<uint64_t, 8> values_{};
    std::array<void *, 9> parameters_{};
    pinion_gpu_grid grid_{};
    unsigned shared_size_ = 0;
};

} // namespace

std::unique_ptr<Runner> cuda_runner(const pinion::SharedLibrary &driver, const std::string &ptx,
                                    PluginRunner &other) {
    return std::make_unique<CudaRunner>(driver, ptx, other.native_handles());
}

} // namespace bench
