// A program: code, and for each of its devices the outcome of the latest build.
#pragma once

#include "plugin/context.h"
#include "plugin/module.h"

namespace pinion::plugin {

class Program final : public ContextObject {
public:
    using Handle = pi_program;
    static constexpr Kind kind{"program", PI_ERROR_INVALID_PROGRAM};

    struct Build {
        Device *device = nullptr;
        std::shared_ptr<const Code> code;
        pi_program_build_status status = PI_PROGRAM_BUILD_STATUS_NONE;
        std::string options;
        std::string log;
        std::shared_ptr<Module> module; // null unless the build succeeded
    };

    Program(Context &context, std::vector<Build> builds)
        : ContextObject(kind, context), builds_(std::move(builds)) {}
    /// The same code for every device of the context.
    Program(Context &context, Code code);

    /// A snapshot of each device's build, or of one's.
    std::vector<Build> builds() const;
    Build build_for(const Device &device) const;

    /// For the given devices, or with none for all. Tries each, then throws the first failure.
    void build(Devices devices, const std::string &options);
    void set_constant(pi_uint32 id, std::string_view value);

    /// The successful builds. Throws PI_ERROR_INVALID_PROGRAM_EXECUTABLE if there are none.
    std::vector<Build> executables() const;

    /// Throws the same if the program was not built for that device.
    std::shared_ptr<Module> module_for(const Device &device) const;

    // While a program has kernels it cannot be built again.
    void attach_kernel() noexcept { ++kernel_count_; }
    void detach_kernel() noexcept { --kernel_count_; }

    pi_native_handle native() override;

private:
    size_t index_of(const Device &device) const;
    void build_one(size_t index, const std::string &options);

    std::mutex building_;      // held throughout a build
    mutable std::mutex mutex_; // guards the builds, briefly
    std::vector<Build> builds_;
    std::atomic<size_t> kernel_count_ = 0;
};

} // namespace pinion::plugin
