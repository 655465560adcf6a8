// The C interface of the program manager.
#include "runtime/api/boundary.h"
#include "runtime/programs/bundle.h"

using namespace pinion;
using namespace pinion::runtime;

struct pinion_program_manager {
    std::shared_ptr<ProgramManager> manager;
};

struct pinion_kernel {
    Kernel kernel;
};

struct pinion_bundle {
    Bundle bundle;
    std::mutex constants_mutex;

    /// Compiling and linking work on a copy, so that no lock is held while a compiler runs.
    Bundle snapshot() {
        const std::lock_guard lock(constants_mutex);
        return bundle;
    }
};

namespace {

std::vector<Bundle> snapshots(size_t count, pinion_bundle *const *bundles) {
    if (count == 0)
        fail(PI_ERROR_INVALID_VALUE, "count is 0");
    std::vector<Bundle> copies;
    for (pinion_bundle *bundle : std::span(&required(bundles, "the list of bundles"), count))
        copies.push_back(required(bundle, "a bundle in the list").snapshot());
    return copies;
}

const DeviceImage *image_of(const pinion_device_image *handle) {
    return reinterpret_cast<const DeviceImage *>(handle);
}

} // namespace

pi_result pinion_program_manager_create(const pi_function_table *pi,
                                        const pinion_extension_table *ext, pi_context context,
                                        const pinion_program_manager_options *options,
                                        pinion_program_manager **manager) {
    return create(__func__, manager, [&] {
        const pinion_program_manager_options chosen = options_from(options);
        if (!context)
            fail(PI_ERROR_INVALID_CONTEXT, "context is null");
        return std::make_shared<ProgramManager>(
            std::make_shared<const PluginContext>(required(pi, "pi"), ext, context),
            registry_of(chosen.registry), chosen);
    });
}

void pinion_program_manager_release(pinion_program_manager *manager) {
    discard(manager);
}

const char *pinion_last_build_log(void) {
    return last_build_log.text.c_str();
}

pi_result pinion_get_kernel(pinion_program_manager *manager, pi_device device, pinion_kernel_id id,
                            const char *options, pinion_kernel **kernel) {
    return create(__func__, kernel, [&] {
        const pinion_bundle_options only{
            .device_count = 1, .devices = &device, .kernel_count = 1, .kernels = &id};
        return Bundle::gather(required(manager, "manager").manager, only)
            .build(text_or_empty(options))
            .kernel(device, id);
    });
}

void pinion_kernel_release(pinion_kernel *kernel) {
    discard(kernel);
}

pi_kernel pinion_kernel_get_handle(const pinion_kernel *kernel) {
    return kernel ? kernel->kernel.handle() : nullptr;
}

pi_result pinion_kernel_launch(pinion_kernel *kernel, pi_queue queue, const pinion_launch *launch) {
    return guarded(__func__, [&] {
        required(kernel, "kernel").kernel.launch(queue, options_from(&required(launch, "launch")));
    });
}

pi_result pinion_bundle_create(pinion_program_manager *manager,
                               const pinion_bundle_options *options, pinion_bundle **bundle) {
    return create(__func__, bundle, [&] {
        return Bundle::gather(required(manager, "manager").manager, options_from(options));
    });
}

void pinion_bundle_release(pinion_bundle *bundle) {
    discard(bundle);
}

pi_result pinion_bundle_compile(pinion_bundle *input, const char *options, pinion_bundle **object) {
    return create(__func__, object, [&] {
        return required(input, "input").snapshot().compile(text_or_empty(options));
    });
}

pi_result pinion_bundle_link(size_t count, pinion_bundle *const *objects, const char *options,
                             pinion_bundle **executable) {
    return create(__func__, executable,
                  [&] { return Bundle::link(snapshots(count, objects), text_or_empty(options)); });
}

pi_result pinion_bundle_build(pinion_bundle *input, const char *options,
                              pinion_bundle **executable) {
    return create(__func__, executable, [&] {
        return required(input, "input").snapshot().build(text_or_empty(options));
    });
}

pi_result pinion_bundle_join(size_t count, pinion_bundle *const *bundles, pinion_bundle **joined) {
    return create(__func__, joined, [&] { return Bundle::join(snapshots(count, bundles)); });
}

pi_result pinion_bundle_set_constant(pinion_bundle *bundle, const char *name, const void *value,
                                     size_t size) {
    return guarded(__func__, [&] {
        const std::lock_guard lock(required(bundle, "bundle").constants_mutex);
        bundle->bundle.set_constant(&required(name, "name"),
                                    {&required(static_cast<const char *>(value), "value"), size});
    });
}

pi_result pinion_bundle_get_constant(pinion_bundle *bundle, const char *name, void *value,
                                     size_t size, bool *is_set) {
    return guarded(__func__, [&] {
        const std::lock_guard lock(required(bundle, "bundle").constants_mutex);
        const ConstantValues &constants =
            bundle->bundle.constants_with(&required(name, "name"), size);
        constants.get(name, &required(static_cast<char *>(value), "value"));
        if (is_set)
            *is_set = constants.is_set(name);
    });
}

pinion_bundle_state pinion_bundle_get_state(const pinion_bundle *bundle) {
    return bundle ? bundle->bundle.state() : PINION_BUNDLE_INPUT;
}

pi_result pinion_bundle_get_devices(const pinion_bundle *bundle, size_t capacity,
                                    pi_device *devices, size_t *count) {
    return guarded(__func__, [&] {
        give_list(required(bundle, "bundle").bundle.devices(), capacity, devices, count);
    });
}

pi_result pinion_bundle_get_kernel_ids(const pinion_bundle *bundle, size_t capacity,
                                       pinion_kernel_id *ids, size_t *count) {
    return guarded(__func__, [&] {
        give_list(required(bundle, "bundle").bundle.kernel_ids(), capacity, ids, count);
    });
}

bool pinion_bundle_has_kernel(const pinion_bundle *bundle, pinion_kernel_id id, pi_device device) {
    return bundle && std::ranges::any_of(bundle->bundle.images(), [&](const DeviceImage &image) {
               return (!device || image.device == device) && image.has_kernel(id);
           });
}

pi_result pinion_bundle_get_kernel(pinion_bundle *bundle, pi_device device, pinion_kernel_id id,
                                   pinion_kernel **kernel) {
    return create(__func__, kernel,
                  [&] { return required(bundle, "bundle").bundle.kernel(device, id); });
}

const pinion_device_image *pinion_bundle_get_image(const pinion_bundle *bundle, size_t index) {
    return bundle && index < bundle->bundle.images().size()
               ? reinterpret_cast<const pinion_device_image *>(&bundle->bundle.images()[index])
               : nullptr;
}

pi_device pinion_device_image_get_device(const pinion_device_image *image) {
    return image ? image_of(image)->device : nullptr;
}

const pinion_image_info *pinion_device_image_get_info(const pinion_device_image *image,
                                                      size_t index) {
    return image && index < image_of(image)->units.size()
               ? &image_of(image)->units[index].image->info()
               : nullptr;
}

bool pinion_device_image_has_kernel(const pinion_device_image *image, pinion_kernel_id id) {
    return image && image_of(image)->has_kernel(id);
}

pi_program pinion_device_image_get_program(const pinion_device_image *image) {
    return image && image_of(image)->program ? image_of(image)->program->handle() : nullptr;
}

pi_result pinion_device_image_get_native(const pinion_device_image *image,
                                         pi_native_handle *native) {
    return guarded(__func__, [&] {
        const Program::Ptr &program = required(image_of(image), "image").program;
        if (!program)
            fail(PI_ERROR_INVALID_PROGRAM_EXECUTABLE, "the image has not been built");
        PINION_CALL(program->pi(), piextProgramGetNativeHandle, program->handle(),
                    &required(native, "native"));
    });
}
