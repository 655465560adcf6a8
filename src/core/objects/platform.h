// Platforms, and `discover_platforms`, through which the core finds a backend.
#pragma once

#include "core/objects/device.h"

#include <optional>
#include <span>

namespace pinion::core {

class Context;

struct PlatformProperties {
    std::string name;
    std::string vendor;
    std::string version;
    std::string extensions;
    pi_platform_backend backend;

    /// How a CUDA or HIP platform is named to a client that knows only OpenCL platforms. It is
    /// absent where `name` and `version` have OpenCL's form already.
    struct OpenClIdentity {
        std::string name;
        std::string version;
    };
    std::optional<OpenClIdentity> as_opencl;
};

/// A platform owns its devices. The plugin holds it while it has a client, and so does each
/// context.
class Platform : public Object {
public:
    static constexpr Kind kind{"platform", PI_ERROR_INVALID_PLATFORM};

    const PlatformProperties &properties() const { return properties_; }
    const std::vector<Ref<Device>> &devices() const { return devices_; }

    /// `devices` are this platform's, at least one and each once.
    virtual Ref<Context> create_context(const Devices &devices) = 0;
    /// Null if the driver's context belongs to another platform. `devices` may be empty.
    virtual Ref<Context> import_context(pi_native_handle native, const Devices &devices,
                                        bool owned);

protected:
    explicit Platform(PlatformProperties properties)
        : Object(kind), properties_(std::move(properties)) {}
    void add(Ref<Device> device) { devices_.push_back(std::move(device)); }

private:
    PlatformProperties properties_;
    std::vector<Ref<Device>> devices_;
};

using Platforms = std::vector<Ref<Platform>>;

/// Each backend defines this. It runs when a client first asks for platforms, and again if all
/// clients go and a new one comes. With no device it throws, and the message tells the user why.
Platforms discover_platforms();

} // namespace pinion::core
