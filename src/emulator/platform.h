// The emulator's platform and devices.
#pragma once

#include "core/objects/platform.h"
#include "emulator/thread_pool.h"

namespace pinion::emulator {

using core::Ref;

class Device final : public core::Device {
public:
    Device(core::Platform &platform, core::DeviceProperties properties, unsigned index)
        : core::Device(platform, std::move(properties)), index_(index) {}

    /// Counts memory as in use, or throws PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE.
    void charge(size_t size);
    void refund(size_t size) noexcept { used_ -= size; }

    void describe(pi_device_info query, const core::Reply &reply) override;
    core::VirtualMemoryProperties virtual_memory() override { return {4096, true}; }
    std::string compiler_target() const override { return "host"; }
    bool checks_kernels() const override { return true; }
    std::string build_identity() const override;
    unsigned rate_binary(std::string_view binary) const override;
    void check_binary(std::string_view binary) const override;
    bool supports_peer(core::Device & /*peer*/, pi_peer_attr /*what*/) override { return true; }

private:
    unsigned index_;
    std::atomic<uint64_t> used_ = 0;
};

/// Its devices share one pool.
class Platform final : public core::Platform {
public:
    /// Reads the emulator's settings.
    Platform();

    ThreadPool &pool() { return pool_; }
    Ref<core::Context> create_context(const core::Devices &devices) override;

private:
    ThreadPool pool_;
};

} // namespace pinion::emulator
