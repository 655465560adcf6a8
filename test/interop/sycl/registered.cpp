// registered PLUGIN: gives the images that icpx embeds to Pinion's registry instead of to the SYCL
// runtime, and launches their kernel through the program manager.
#include <pinion/pinion.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

void check(pi_result result) {
    if (result == PI_SUCCESS)
        return;
    std::fprintf(stderr, "error %d: %s\n", result, pinion_last_error());
    std::exit(1);
}

template <class T>
void set_constant(pinion_bundle *bundle, std::string_view ending, T value) {
    const pinion_image_info *image =
        pinion_device_image_get_info(pinion_bundle_get_image(bundle, 0), 0);
    for (size_t i = 0; i < image->constant_count; ++i)
        if (std::string_view(image->constants[i].name).ends_with(ending))
            check(
                pinion_bundle_set_constant(bundle, image->constants[i].name, &value, sizeof value));
}

} // namespace

extern "C" void __sycl_register_lib(const pi_device_binaries_struct *binaries) {
    check(pinion_register_binaries(nullptr, binaries, nullptr));
}
extern "C" void __sycl_unregister_lib(void * /*binaries*/) {}

int main(int /*argc*/, char **argv) {
    const pinion_loader_options options{sizeof options, argv[1]};
    pinion_loader *loader = nullptr;
    check(pinion_loader_open(&options, &loader));
    const pinion_plugin *plugin = pinion_loader_get(loader, 0);
    const pi_function_table &pi = *plugin->pi;
    pi_platform platform = nullptr;
    pi_device device = nullptr;
    pi_context context = nullptr;
    pi_queue queue = nullptr;
    void *out = nullptr;
    int results[32];
    check(pi.piPlatformsGet(1, &platform, nullptr));
    check(pi.piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 1, &device, nullptr));
    check(pi.piContextCreate(nullptr, 1, &device, nullptr, nullptr, &context));
    check(pi.piQueueCreate(context, device, 0, &queue));
    check(pi.piextUSMDeviceAlloc(&out, context, device, nullptr, sizeof results, 0));

    pinion_program_manager *manager = nullptr;
    pinion_kernel_id id = 0;
    pinion_bundle *input = nullptr;
    pinion_bundle *executable = nullptr;
    pinion_kernel *kernel = nullptr;
    check(pinion_program_manager_create(&pi, plugin->ext, context, nullptr, &manager));
    check(pinion_kernel_id_find(nullptr, nullptr, "_ZTS5Scale", &id));
    const pinion_bundle_options only{.size = sizeof only, .kernel_count = 1, .kernels = &id};
    check(pinion_bundle_create(manager, &only, &input));
    struct Line {
        char start;
        double slope;
    };
    set_constant(input, "line", Line{1, 3});
    check(pinion_bundle_build(input, nullptr, &executable));
    check(pinion_bundle_get_kernel(executable, device, id, &kernel));

    const int unused = 0;
    const pinion_launch_argument arguments[] = {{PINION_ARGUMENT_VALUE, &unused, sizeof unused},
                                                {PINION_ARGUMENT_POINTER, out},
                                                {PINION_ARGUMENT_CONSTANTS}};
    const pinion_launch launch{sizeof launch, 3, arguments, {32}, {16}};
    check(pinion_kernel_launch(kernel, queue, &launch));
    check(pi.piextUSMEnqueueMemcpy(queue, PI_TRUE, results, out, sizeof results, 0, nullptr,
                                   nullptr));
    pi_uint32 parameters = 0;
    check(pi.piKernelGetInfo(pinion_kernel_get_handle(kernel), PI_KERNEL_INFO_NUM_ARGS,
                             sizeof parameters, &parameters, nullptr));
    std::printf(
        "%u parameter, libraries %u: %d %d\n", parameters,
        pinion_device_image_get_info(pinion_bundle_get_image(input, 0), 0)->device_libraries,
        results[0], results[31]);

    pinion_kernel_release(kernel);
    pinion_bundle_release(executable);
    pinion_bundle_release(input);
    pinion_program_manager_release(manager);
    check(pi.piextUSMFree(context, out));
    check(pi.piQueueRelease(queue));
    check(pi.piContextRelease(context));
    pinion_loader_close(loader);
}
