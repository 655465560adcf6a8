// The one platform of a vendor's driver.
#include "gpu/context.h"
#include "support/log.h"

namespace pinion::gpu {
namespace {

core::PlatformProperties properties_of(const std::string &version) {
    const auto &traits = vendor::traits;
    return {.name = format("{} {}", traits.vendor, traits.api),
            .vendor = traits.vendor,
            .version = format("{} {}", traits.api, version),
            .backend = traits.backend,
            .as_opencl = {{format("Pinion {}", traits.api),
                           format("OpenCL 3.0 {} {}", traits.api, version)}}};
}

class Platform final : public core::Platform {
public:
    // A device that fails is logged and skipped, and the others are still listed.
    explicit Platform(const std::string &version) : core::Platform(properties_of(version)) {
        std::vector<std::string> reasons;
        for (int ordinal = 0, count = driver.device_count.get<int>(); ordinal < count; ++ordinal) {
            try {
                add(core::make<Device>(*this, ordinal, version));
            } catch (const Error &error) {
                log("loader", "{}",
                    reasons.emplace_back(format("device {}: {}", ordinal, error.what())));
            }
        }
        if (devices().empty())
            fail(PI_ERROR_DEVICE_NOT_FOUND, "{}",
                 reasons.empty() ? "the driver lists no device" : join(reasons, "; "));
    }

    Ref<core::Context> create_context(const core::Devices &devices) override {
        return core::make<Context>(*this, devices);
    }

    Ref<core::Context> import_context(pi_native_handle native, const core::Devices &wanted,
                                      bool owned) override {
        const int ordinal = vendor::ordinal_of(reinterpret_cast<Handle>(native));
        for (const Ref<core::Device> &device : devices()) {
            const core::Devices members = wanted.empty() ? core::Devices{device.get()} : wanted;
            if (static_cast<Device &>(*device).ordinal() != ordinal ||
                members.front() != device.get())
                continue;
            const Ref<core::Context> context = create_context(members);
            if (context->native() != native)
                fail(PI_ERROR_INVALID_CONTEXT, "{:#x} is not the primary context of device '{}'",
                     native, device->properties().name);
            if (owned) // the new context has a reference of its own
                driver.release_primary_context(ordinal);
            return context;
        }
        return {};
    }
};

} // namespace
} // namespace pinion::gpu

pinion::core::Platforms pinion::core::discover_platforms() {
    return {make<gpu::Platform>(gpu::vendor::open_driver())};
}
