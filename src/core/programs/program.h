// A program: code, and for each of its devices the outcome of the latest build.
#pragma once

#include "core/objects/context.h"
#include "core/programs/module.h"

namespace pinion::core {

struct Provenance;

/// Whether an error is the code's fault, so that the build log has the details.
inline bool is_fault_of_code(pi_result code) {
    return code == PI_ERROR_BUILD_PROGRAM_FAILURE || code == PI_ERROR_COMPILE_PROGRAM_FAILURE ||
           code == PI_ERROR_LINK_PROGRAM_FAILURE;
}

class Program final : public ContextObject {
public:
    static constexpr Kind kind{"program", PI_ERROR_INVALID_PROGRAM};

    struct Build {
        Device *device = nullptr;
        std::shared_ptr<const Code> code;
        pi_program_build_status status = PI_PROGRAM_BUILD_STATUS_NONE;
        std::string options;
        std::string log;
        std::shared_ptr<Module> module;               // null unless the build succeeded
        std::shared_ptr<const std::string> compiled;  // null unless a compile step succeeded
        std::shared_ptr<const Provenance> provenance; // null unless the result may be reused

        /// The object code that this build offers to a link. Empty if it has none.
        std::string_view object() const {
            if (code->form == Code::Form::objects && !module &&
                status != PI_PROGRAM_BUILD_STATUS_ERROR)
                return code->bytes;
            return compiled ? std::string_view(*compiled) : "";
        }
    };
    /// `link` builds a program whose code is objects. `archive` makes a library, for which the
    /// objects need no further work.
    enum class Step : uint8_t { build, compile, link, archive };

    Program(Context &context, std::vector<Build> builds)
        : ContextObject(kind, context), builds_(std::move(builds)) {}
    /// The same code for every device of the context.
    Program(Context &context, Code code);

    /// A snapshot of each device's build, or of one's.
    std::vector<Build> builds() const;
    Build build_for(const Device &device) const;

    /// Runs a step for `devices`, or for all if that is empty. It tries each, then throws the first
    /// failure.
    void run(Step step, Devices devices, const std::string &options, const Headers &headers = {});
    void set_constant(pi_uint32 id, std::string_view value);
    bool has_constant(pi_uint32 id) const;
    bool is_made_by_link() const { return is_made_by_link_; }

    /// Whether the latest step for the device succeeded, and would give the same again.
    bool is_current(const Device &device) const;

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
    void run_one(Step step, Build &build, const std::string &options, const Headers &headers);

    std::mutex building_;      // held throughout a build
    mutable std::mutex mutex_; // guards the builds, briefly
    std::vector<Build> builds_;
    std::atomic<size_t> kernel_count_ = 0;
    bool is_made_by_link_ = false; // set before any client has the program
};

} // namespace pinion::core
