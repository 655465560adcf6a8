// A GPU. Listing and describing one creates no context on it.
#pragma once

#include "gpu/active_device.h"

namespace pinion::gpu {

class Device final : public core::Device {
public:
    Device(core::Platform &platform, int ordinal, const std::string &driver_version);

    int ordinal() const { return ordinal_; }
    size_t warp_size() const { return properties().sub_group_sizes[0]; }
    bool has_arrays() const { return has_arrays_; }
    /// Whether managed memory can be prefetched, and advised on.
    bool takes_hints() const { return takes_hints_; }
    /// Whether managed memory moves page by page, to whichever processor uses it.
    bool migrates_on_demand() const { return migrates_on_demand_; }

    /// The device stays active while anybody holds the result.
    std::shared_ptr<ActiveDevice> activate();
    uint64_t free_memory();
    /// Throws PI_ERROR_INVALID_BINARY, with the reason, if none of the binary runs here.
    SelectedCode select_code(std::string_view binary) const;

    void describe(pi_device_info query, const core::Reply &reply) override;
    core::VirtualMemoryProperties virtual_memory() override;
    std::string compiler_target() const override {
        return architecture_.substr(0, architecture_.find(':'));
    }
    unsigned rate_binary(std::string_view binary) const override;
    void check_binary(std::string_view binary) const override { select_code(binary); }
    bool supports_peer(core::Device &peer, pi_peer_attr what) override;
    void set_peer_access(core::Device &peer, bool enabled) override;
    pi_native_handle native() override { return static_cast<pi_native_handle>(ordinal_); }

private:
    Device(core::Platform &platform, int ordinal, const std::string &driver_version,
           const ArrayLimits &arrays);

    int ordinal_;
    std::string architecture_;
    bool has_arrays_;
    bool takes_hints_;
    bool migrates_on_demand_;

    std::mutex mutex_;
    std::weak_ptr<ActiveDevice> active_;
    // Peer access belongs to two contexts, and would end with either.
    std::map<const core::Device *, std::array<std::shared_ptr<ActiveDevice>, 2>> peers_;
};

} // namespace pinion::gpu
