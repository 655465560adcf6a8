// The C interface of the registry.
#include "runtime/api/boundary.h"
#include "support/immortal.h"

using namespace pinion;
using namespace pinion::runtime;

struct pinion_module {
    std::shared_ptr<Registry> registry;
    Registry::ModuleId id = 0;
};

const std::shared_ptr<Registry> &runtime::registry_of(pinion_registry *handle) {
    return (handle ? *handle : immortal<pinion_registry>()).registry;
}

namespace {

void register_images(pinion_registry *registry, CodeImages images, pinion_module **result) {
    auto module = std::make_unique<pinion_module>(registry_of(registry));
    module->id = module->registry->add(std::move(images));
    if (result)
        *result = module.release();
}

CodeImages images_of(std::string_view bytes, bool is_source, const pinion_code_options *given) {
    const pinion_code_options options = options_from(given);
    PlainCode code{.bytes = bytes,
                   .is_source = is_source,
                   .compile_options = text_or_empty(options.compile_options),
                   .link_options = text_or_empty(options.link_options),
                   .is_library = options.is_library};
    if (options.is_library && options.kernel_count != 0)
        fail(PI_ERROR_INVALID_VALUE, "a library has no kernels, but kernel_count is {}",
             options.kernel_count);
    for (size_t i = 0; i < options.kernel_count; ++i)
        code.kernels.emplace_back(
            &required((&required(options.kernels, "kernels"))[i], "a name in kernels"));
    return CodeImage::from_code(code);
}

std::shared_ptr<const KernelEntry> kernel_or_null(pinion_registry *registry,
                                                  pinion_kernel_id id) noexcept {
    std::shared_ptr<const KernelEntry> kernel;
    quietly([&] { kernel = registry_of(registry)->kernel(id); });
    return kernel;
}

} // namespace

pi_result pinion_registry_create(pinion_registry **registry) {
    return guarded(__func__, [&] {
        pinion_registry *&result = required(registry, "registry");
        result = new pinion_registry;
    });
}

void pinion_registry_release(pinion_registry *registry) {
    discard(registry);
}

pi_result pinion_register_source(pinion_registry *registry, const char *source, size_t size,
                                 const pinion_code_options *options, pinion_module **module) {
    return guarded(__func__, [&] {
        required(source, "source");
        register_images(registry,
                        images_of({source, size != 0 ? size : std::strlen(source)}, true, options),
                        module);
    });
}

pi_result pinion_register_code(pinion_registry *registry, const void *code, size_t size,
                               const pinion_code_options *options, pinion_module **module) {
    return guarded(__func__, [&] {
        const char *bytes = &required(static_cast<const char *>(code), "code");
        register_images(registry, images_of({bytes, size}, false, options), module);
    });
}

pi_result pinion_register_binaries(pinion_registry *registry,
                                   const pi_device_binaries_struct *binaries,
                                   pinion_module **module) {
    return guarded(__func__, [&] {
        if (required(binaries, "binaries").Version != PI_DEVICE_BINARIES_VERSION)
            fail(PI_ERROR_INVALID_VALUE, "binaries has version {}, but must have {}",
                 binaries->Version, PI_DEVICE_BINARIES_VERSION);
        CodeImages images;
        for (size_t i = 0; i < binaries->NumDeviceBinaries; ++i) {
            const pi_device_binary_struct *all =
                &required(binaries->DeviceBinaries, "DeviceBinaries");
            try {
                images.push_back(CodeImage::from_descriptor(all[i]));
            } catch (const Error &error) {
                fail(error.code(), "DeviceBinaries[{}]: {}", i, error.what());
            }
        }
        register_images(registry, std::move(images), module);
    });
}

void pinion_unregister(pinion_module *module) {
    if (module && !is_forked_child())
        module->registry->remove(module->id);
    discard(module);
}

pi_result pinion_kernel_id_find(pinion_registry *registry, pinion_module *module, const char *name,
                                pinion_kernel_id *id) {
    return guarded(__func__, [&] {
        pinion_kernel_id &result = required(id, "id");
        if (module && module->registry != registry_of(registry))
            fail(PI_ERROR_INVALID_VALUE, "module belongs to another registry");
        result = registry_of(registry)->find(module ? module->id : 0, &required(name, "name"));
    });
}

pi_result pinion_kernel_id_built_in(pinion_registry *registry, const char *name,
                                    pinion_kernel_id *id) {
    return guarded(__func__, [&] {
        pinion_kernel_id &result = required(id, "id");
        result = registry_of(registry)->built_in(&required(name, "name"));
    });
}

const char *pinion_kernel_id_name(pinion_registry *registry, pinion_kernel_id id) {
    const std::shared_ptr<const KernelEntry> kernel = kernel_or_null(registry, id);
    return kernel ? kernel->name.c_str() : nullptr;
}

bool pinion_kernel_id_uses_assert(pinion_registry *registry, pinion_kernel_id id) {
    const std::shared_ptr<const KernelEntry> kernel = kernel_or_null(registry, id);
    return kernel && std::ranges::any_of(kernel->images, [&](const auto &image) {
               return image->uses_assert(kernel->name);
           });
}

pi_result pinion_registry_get_kernel_ids(pinion_registry *registry, size_t capacity,
                                         pinion_kernel_id *ids, size_t *count) {
    return guarded(__func__,
                   [&] { give_list(registry_of(registry)->kernel_ids(), capacity, ids, count); });
}

pi_result pinion_registry_visit_images(pinion_registry *registry, pinion_image_visitor visit,
                                       void *user_data) {
    return guarded(__func__, [&] {
        required(visit, "visit");
        for (const auto &image : registry_of(registry)->images())
            visit(&image->info(), user_data);
    });
}

pi_result pinion_registry_dump(pinion_registry *registry, const char *folder) {
    return guarded(__func__, [&] {
        required(folder, "folder");
        for (const auto &image : registry_of(registry)->images())
            image->dump(folder);
    });
}
