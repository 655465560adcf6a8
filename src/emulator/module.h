// A program's shared object, laid out as kernel.h describes.
#pragma once

#include "core/programs/module.h"
#include "formats/check_plan.h"
#include "formats/shared_library.h"

#include <mutex>
#include <set>
#include <span>

namespace pinion::emulator {

inline constexpr size_t max_group_size = 4096;

/// Throws PI_ERROR_INVALID_BINARY unless this processor can run the program. Runs none of its code.
/// Returns the number of processor features that it needs.
unsigned check_program(std::string_view binary);

inline uint32_t sub_group_size_of(const pinion_kernel_descriptor &kernel) {
    return std::max(kernel.flags / PINION_KERNEL_SUB_GROUPS_OF(1) & 0xFF, 1U);
}

/// Faults with the same key are one fault, repeated. It is a site and, for a race, the other site.
using FaultKey = std::pair<uint64_t, uint64_t>;

/// What a kernel with checks or assertions has beside its descriptor.
class CheckedCode {
public:
    CheckedCode(const CheckPlan &plan, const CheckPlan::Kernel &kernel)
        : plan(plan), kernel(kernel) {}

    /// True only the first time for each key.
    bool is_first_report(const FaultKey &key) const {
        const std::lock_guard lock(mutex_);
        return reported_.insert(key).second;
    }

    const CheckPlan &plan;
    const CheckPlan::Kernel &kernel;

private:
    mutable std::mutex mutex_;
    mutable std::set<FaultKey> reported_;
};

class Function final : public core::Function {
public:
    Function(const pinion_kernel_descriptor &descriptor, core::FunctionProperties properties,
             const CheckedCode *checked_code)
        : core::Function(std::move(properties)), descriptor_(descriptor),
          checked_code_(checked_code) {}

    const pinion_kernel_descriptor &descriptor() const { return descriptor_; }
    /// Null for most kernels.
    const CheckedCode *checked_code() const { return checked_code_; }

private:
    const pinion_kernel_descriptor &descriptor_;
    const CheckedCode *checked_code_;
};

class Module final : public core::Module {
public:
    explicit Module(std::string binary);

    std::vector<std::string> kernel_names() override;
    std::unique_ptr<core::Function> create_function(const std::string &name) override;
    std::optional<core::Variable> find_variable(const std::string &name) override;
    size_t variables_size() override { return declarations_.variables_size; }
    std::string binary() override { return binary_; }

    /// Those that it was compiled with.
    Checks checks() const { return plan_.checks; }

private:
    std::string binary_;
    SharedLibrary library_;
    Declarations declarations_;
    std::span<const pinion_kernel_descriptor> kernels_;
    CheckPlan plan_;
    std::map<std::string, CheckedCode> checked_code_; // by kernel
};

} // namespace pinion::emulator
