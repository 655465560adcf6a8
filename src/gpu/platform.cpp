// The one platform of a vendor's driver.
#include "core/objects/discovery.h"
#include "gpu/context.h"
#include "support/log.h"

namespace pinion::gpu {
namespace {

plugin::PlatformFacts facts_of(const std::string &version) {
    const auto &traits = vendor::traits;
    // DPC++ gives SPIR-V only to OpenCL platforms, parses their versions, and hides NVIDIA's by
    // name.
    if (plugin::serves_dpcpp())
        return {format("Pinion {}", traits.api), traits.vendor,
                format("OpenCL 3.0 {} {}", traits.api, version), "",
                PI_EXT_PLATFORM_BACKEND_OPENCL};
    return {format("{} {}", traits.vendor, traits.api), traits.vendor,
            format("{} {}", traits.api, version), "", traits.backend};
}

class Platform final : public plugin::Platform {
public:
    // A broken device costs only itself.
    explicit Platform(const std::string &version) : plugin::Platform(facts_of(version)) {
        std::vector<std::string> reasons;
        for (int ordinal = 0, count = driver.device_count.get<int>(); ordinal < count; ++ordinal) {
            try {
                add(plugin::make<Device>(*this, ordinal, version));
            } catch (const Error &error) {
                log("loader", "{}",
                    reasons.emplace_back(format("device {}: {}", ordinal, error.what())));
            }
        }
        if (devices().empty())
            fail(PI_ERROR_DEVICE_NOT_FOUND, "{}",
                 reasons.empty() ? "the driver lists no device" : join(reasons, "; "));
    }

    Ref<plugin::Context> create_context(const plugin::Devices &devices) override {
        return plugin::make<Context>(*this, devices);
    }

    Ref<plugin::Context> import_context(pi_native_handle native, const plugin::Devices &wanted,
                                        bool owned) override {
        const int ordinal = vendor::ordinal_of(reinterpret_cast<gpu::Handle>(native));
        for (const Ref<plugin::Device> &device : devices()) {
            const plugin::Devices members = wanted.empty() ? plugin::Devices{device.get()} : wanted;
            if (static_cast<Device &>(*device).ordinal() != ordinal ||
                members.front() != device.get())
                continue;
            const Ref<plugin::Context> context = create_context(members);
            if (context->native() != native)
                fail(PI_ERROR_INVALID_CONTEXT, "{:#x} is not the primary context of device '{}'",
                     native, device->facts().name);
            if (owned) // the new context has a reference of its own
                driver.release_primary_context(ordinal);
            return context;
        }
        return {};
    }
};

} // namespace
} // namespace pinion::gpu

pinion::plugin::Platforms pinion::plugin::discover_platforms() {
    return {make<gpu::Platform>(gpu::vendor::open_driver())};
}
