// A PI program for one device, and the kernels that have been made of it.
#pragma once

#include "runtime/once_cache.h"
#include "runtime/plugin_table.h"
#include "runtime/programs/code_image.h"

#include <pinion/program_manager.h>

namespace pinion::runtime {

/// A retained PI context, with the tables of the plugin that it belongs to.
struct PluginContext : PluginTable {
    PluginContext(const pi_function_table &pi, const pinion_extension_table *ext, pi_context handle)
        : PluginTable(pi, ext), context(nullptr, piContextRelease) {
        PINION_CALL(*this, piContextRetain, handle);
        context.reset(handle);
    }

    std::string name_of(pi_device device) const {
        return text(piDeviceGetInfo, device, PI_DEVICE_INFO_NAME);
    }

    Held<pi_context> context;
};

/// A failed build, with the compiler's whole log.
class BuildError : public Error {
public:
    BuildError(pi_result code, const std::string &message, std::string log)
        : Error(code, message), log_(std::make_shared<const std::string>(std::move(log))) {}
    const std::string &log() const { return *log_; }

private:
    std::shared_ptr<const std::string> log_; // shared, since copying an exception must not throw
};

/// The one PI kernel of that name in a program, which all of its users share.
struct SharedKernel {
    Held<pi_kernel> handle;
    size_t parameter_count;
    std::mutex mutex; // held from setting the arguments until the launch is enqueued
};

class Program {
public:
    using Ptr = std::shared_ptr<Program>;

    /// Each of these three throws a BuildError if its step fails. Only SPIR-V uses `constants`.
    static Ptr compile(std::shared_ptr<const PluginContext> pi, pi_device device,
                       const CodeImage &image, const ConstantValues &constants,
                       const std::string &options);
    static Ptr build(std::shared_ptr<const PluginContext> pi, pi_device device,
                     const CodeImage &image, const ConstantValues &constants,
                     const std::string &options);
    static Ptr link(std::shared_ptr<const PluginContext> pi, pi_device device,
                    const std::vector<Ptr> &objects, const std::string &options);

    Program(std::shared_ptr<const PluginContext> pi, pi_device device, pi_program handle)
        : pi_(std::move(pi)), device_(device), handle_(handle, pi_->piProgramRelease) {}

    const PluginContext &pi() const { return *pi_; }
    pi_program handle() const { return handle_.get(); }
    /// Whether a new build would give the same code. An edited header or a new compiler makes it
    /// false.
    bool is_current() const;
    /// Creates the kernel at its first use. `may_follow_pointers` asks for indirect access: the
    /// kernel may reach USM that is not among its arguments.
    std::shared_ptr<SharedKernel> kernel(const std::string &name, bool may_follow_pointers);

private:
    static Ptr create(std::shared_ptr<const PluginContext> shared_pi, pi_device device,
                      const CodeImage &image, const ConstantValues &constants);
    void check_step(pi_result result, const char *call) const;

    std::shared_ptr<const PluginContext> pi_;
    pi_device device_;
    Held<pi_program> handle_;
    bool is_from_source_ = false;
    std::vector<Ptr> objects_; // what the program was linked from
    OnceCache<SharedKernel> kernels_{SIZE_MAX};
};

} // namespace pinion::runtime
