// store PLUGIN OPTIONS FILE...
//
// Runs the kernel `store` of each file on the plugin's first device, and prints what it stored. A
// name that ends in .cl is source, and files that are joined by commas make one module. With
// -DEMBEDDED=NAME it runs the pack in that C array instead.
#include <pinion/pinion.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const pi_function_table *pi;

static void check(pi_result result) {
    if (result == PI_SUCCESS)
        return;
    char *message = NULL;
    pi->piPluginGetLastError(&message);
    fprintf(stderr, "store: %s\n", *pinion_last_error() ? pinion_last_error() : message);
    exit(1);
}

static size_t read_into(const char *path, unsigned char *bytes, size_t capacity) {
    FILE *file = fopen(path, "rb");
    if (!file)
        exit(2);
    const size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

static pinion_module *register_files(char *paths) {
    pinion_module *module = NULL;
#ifdef EMBEDDED
    check(pinion_register_code(NULL, EMBEDDED, EMBEDDED_SIZE, NULL, &module));
    return module;
#endif
    static unsigned char code[4][1 << 20];
    pi_device_binary_struct images[4];
    const bool is_source = strstr(paths, ".cl") != NULL;
    uint16_t count = 0;
    size_t size = 0;
    for (const char *path = strtok(paths, ","); path && count < 4;
         path = strtok(NULL, ","), ++count) {
        size = read_into(path, code[count], sizeof code[count]);
        images[count] = (pi_device_binary_struct){.Version = 1,
                                                  .Kind = 4,
                                                  .DeviceTargetSpec = "spir64",
                                                  .BinaryStart = code[count],
                                                  .BinaryEnd = code[count] + size};
    }
    check(count > 1 ? pinion_register_binaries(NULL, &(pi_device_binaries_struct){1, count, images},
                                               &module)
          : is_source ? pinion_register_source(NULL, (char *)code[0], size, NULL, &module)
                      : pinion_register_code(NULL, code[0], size, NULL, &module));
    return module;
}

int main(int argc, char **argv) {
    pinion_loader *loader = NULL;
    pinion_loader_open(&(pinion_loader_options){sizeof(pinion_loader_options), argv[1]}, &loader);
    const pinion_plugin *plugin = pinion_loader_get(loader, 0);
    pi = plugin->pi;
    pi_platform platform = NULL;
    pi_device device = NULL;
    pi_context context = NULL;
    pi_queue queue = NULL;
    pi_mem out = NULL;
    pinion_program_manager *manager = NULL;
    check(pi->piPlatformsGet(1, &platform, NULL));
    check(pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 1, &device, NULL));
    check(pi->piContextCreate(NULL, 1, &device, NULL, NULL, &context));
    check(pi->piQueueCreate(context, device, 0, &queue));
    check(pi->piMemBufferCreate(context, 0, sizeof(int), NULL, &out, NULL));
    check(pinion_program_manager_create(pi, plugin->ext, context, NULL, &manager));
    for (int i = 3; i < argc; ++i) {
        pinion_module *module = register_files(argv[i]);
        pinion_kernel_id id = 0;
        pinion_kernel *kernel = NULL;
        int value = 0;
        check(pinion_kernel_id_find(NULL, module, "store", &id));
        check(pinion_get_kernel(manager, device, id, argv[2], &kernel));
        const pinion_launch_argument argument = {PINION_ARGUMENT_BUFFER, out};
        check(pinion_kernel_launch(kernel, queue,
                                   &(pinion_launch){sizeof(pinion_launch), 1, &argument, {1}}));
        check(pi->piEnqueueMemBufferRead(queue, out, PI_TRUE, 0, sizeof value, &value, 0, NULL,
                                         NULL));
        printf("%d\n", value);
        pinion_kernel_release(kernel);
        pinion_unregister(module);
    }
    pinion_program_manager_release(manager);
    check(pi->piMemRelease(out));
    check(pi->piQueueRelease(queue));
    check(pi->piContextRelease(context));
    pinion_loader_close(loader);
    return 0;
}
