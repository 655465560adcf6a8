#include "gpu/module.h"

#include "gpu/function.h"

namespace pinion::gpu {
namespace {

Owned load(const PrimaryContext &context, const std::string &code, std::string &log) {
    const ScopedContext scope(context);
    return {context, vendor::load_module(code, log), driver.unload_module};
}

std::optional<core::Variable> variable_of(Handle module, const char *name) {
    Handle address = nullptr;
    size_t size = 0;
    if (!driver.find_variable.tolerating(not_found, &address, &size, module, name))
        return std::nullopt;
    return core::Variable{static_cast<std::byte *>(address), size, true};
}

} // namespace

Module::Module(const Device &device, ActiveDevice &active, std::string binary,
               const core::Metadata &metadata, std::string &log)
    : device_(device), active_(active), binary_(std::move(binary)),
      code_(device.select_code(binary_).bytes), module_(load(active, code_, log)),
      manifest_(list_kernels(module_.get(), metadata)) {}

Module::Module(const Device &device, ActiveDevice &active, pi_native_handle native, bool owned)
    : device_(device), active_(active),
      module_(Owned::import(active, native, driver.unload_module, owned)) {
    try {
        manifest_ = list_kernels(module_.get(), {});
    } catch (...) {
        module_.disown();
        throw;
    }
}

Manifest Module::list_kernels(Handle module, const core::Metadata &metadata) const {
    const ScopedContext scope(active_);
    Manifest listed;
    if (const auto manifest = variable_of(module, PINION_GPU_MANIFEST_SYMBOL)) {
        std::string text(manifest->size, '\0');
        active_.run_now([&](Handle stream) {
            vendor::copy_bytes(text.data(), manifest->address, text.size(), stream);
        });
        listed = read_manifest(text);
    } else {
        listed.kernels = vendor::list_kernels(code_, module);
    }
    apply_dpcpp_conventions(listed.kernels, metadata);
    return listed;
}

std::optional<std::string> Module::name_of(pi_native_handle function) const {
    const ScopedContext scope(active_);
    for (const auto &[name, entry] : manifest_.kernels)
        if (driver.find_function.get<Handle>(module_.get(), manifest_.symbol_of(name)) ==
            reinterpret_cast<Handle>(function))
            return name;
    return std::nullopt;
}

std::vector<std::string> Module::kernel_names() {
    std::vector<std::string> names;
    for (const auto &[name, entry] : manifest_.kernels)
        names.push_back(name);
    return names;
}

std::unique_ptr<core::Function> Module::create_function(const std::string &name) {
    const ScopedContext scope(active_);
    const KernelEntry &entry = manifest_.kernels.at(name);
    const auto find = [&](const std::string &kernel) {
        return kernel.empty()
                   ? nullptr
                   : driver.find_function.get<Handle>(module_.get(), manifest_.symbol_of(kernel));
    };
    return std::make_unique<Function>(device_, entry, find(name), find(entry.offset_clone));
}

std::optional<core::Variable> Module::find_variable(const std::string &name) {
    const ScopedContext scope(active_);
    return variable_of(module_.get(), manifest_.symbol_of(name));
}

} // namespace pinion::gpu
