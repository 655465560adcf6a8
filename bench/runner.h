// One way of running work, so that the same code can time a plugin and its peer.
#pragma once

#include "formats/shared_library.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench {

/// Has one in-order queue. Buffers are numbered in the order of their creation.
class Runner {
public:
    virtual ~Runner() = default;

    virtual std::string device_name() = 0;
    virtual void add_buffer(const std::vector<float> &contents) = 0;

    /// Later calls are about this kernel, whose first arguments are the given buffers.
    virtual void use_kernel(const char *name, const std::vector<size_t> &buffers) = 0;
    virtual void set_argument(unsigned index, size_t size, const void *value) = 0;
    /// `local` may be null.
    virtual void launch(unsigned dimensions, const size_t *global, const size_t *local) = 0;

    virtual void copy(size_t source, size_t target, size_t size) = 0;
    /// Blocks.
    virtual void read(size_t buffer, void *host, size_t size) = 0;
    virtual void finish() = 0;
};

/// What the contest of CPU devices needs besides.
class CpuRunner : public Runner {
public:
    /// Of four floats a pixel. It is numbered like a buffer.
    virtual void add_image(const std::vector<float> &contents, size_t width) = 0;
    /// Of one work-item. It takes an event, and releases it.
    virtual void launch_with_event() = 0;
    /// Makes a command buffer of `count` launches, each of which depends on the one before.
    virtual void record_chain(size_t count, size_t global) = 0;
    virtual void replay() = 0;
};

class PluginRunner : public CpuRunner {
public:
    /// The driver's queue, then its buffers.
    virtual std::vector<uintptr_t> native_handles() = 0;
};

enum class Form : uint8_t { source, binary };
/// On the first device of the named plugin.
std::unique_ptr<PluginRunner> plugin_runner(const char *plugin, const std::string &code,
                                            Form form = Form::source);
/// Raw OpenCL calls, on the first device of the first platform with `vendor` in its name.
std::unique_ptr<CpuRunner> opencl_runner(const std::string &source, const std::string &vendor = "");
/// Raw OpenCL calls, on the very queue and buffers that `other` uses.
std::unique_ptr<Runner> opencl_runner(const std::string &source, PluginRunner &other);

/// Raw calls to CUDA's driver, likewise. `ptx` is from pinion-cc.
std::unique_ptr<Runner> cuda_runner(const pinion::SharedLibrary &driver, const std::string &ptx,
                                    PluginRunner &other);

} // namespace bench
