#include "fixture.h"

#include <unistd.h>

pinion_registry *registry;
pinion_program_manager *manager;
atomic_int builds, compiles, links;
_Atomic pi_result next_build_result;

enum { SLOTS = 64, MOST_SETS = 8, MOST_PROPERTIES = 8 };
static pinion_module *modules[SLOTS];
static pinion_bundle *bundles[SLOTS];
static pinion_kernel *kernels[SLOTS];
static size_t slots_used;

static pi_result counted_build(pi_program program, pi_uint32 count, const pi_device *devices,
                               const char *options, pi_program_notify notify, void *data) {
    ++builds;
    usleep(2000); // so that other threads come asking meanwhile
    return atomic_exchange(&next_build_result, PI_SUCCESS)
               ?: pi->piProgramBuild(program, count, devices, options, notify, data);
}

static pi_result counted_compile(pi_program program, pi_uint32 count, const pi_device *devices,
                                 const char *options, pi_uint32 header_count,
                                 const pi_program *headers, const char **names,
                                 pi_program_notify notify, void *data) {
    ++compiles;
    return pi->piProgramCompile(program, count, devices, options, header_count, headers, names,
                                notify, data);
}

static pi_result counted_link(pi_context in, pi_uint32 count, const pi_device *devices,
                              const char *options, pi_uint32 input_count, const pi_program *inputs,
                              pi_program_notify notify, void *data, pi_program *program) {
    ++links;
    return pi->piProgramLink(in, count, devices, options, input_count, inputs, notify, data,
                             program);
}

// Owners go before what they made: any order must be safe.
static void release_all(void) {
    pinion_registry_release(registry);
    pinion_program_manager_release(manager);
    manager = NULL;
    for (size_t i = 0; i < slots_used; ++i) {
        pinion_unregister(modules[i]);
        pinion_bundle_release(bundles[i]);
        pinion_kernel_release(kernels[i]);
    }
}

void begin_runtime_test(void) {
    builds = compiles = links = 0;
    slots_used = 0;
    memset((void *)modules, 0, sizeof modules);
    memset((void *)bundles, 0, sizeof bundles);
    memset((void *)kernels, 0, sizeof kernels);
    DONE(pinion_registry_create(&registry));
    before_release(release_all);
    use_manager((pinion_program_manager_options){0});
}

void use_manager(pinion_program_manager_options options) {
    pi_function_table counting = *pi;
    counting.piProgramBuild = counted_build;
    counting.piProgramCompile = counted_compile;
    counting.piProgramLink = counted_link;
    options.size = sizeof options;
    options.registry = registry;
    pinion_program_manager_release(manager);
    manager = NULL;
    DONE(pinion_program_manager_create(&counting, ext, context, &options, &manager));
}

static size_t next_slot(void) {
    assert_true(slots_used < SLOTS);
    return slots_used++;
}

pinion_module **module_slot(void) {
    return &modules[next_slot()];
}

pinion_bundle **bundle_slot(void) {
    return &bundles[next_slot()];
}

pinion_kernel **kernel_slot(void) {
    return &kernels[next_slot()];
}

pinion_module *add_source(const char *source, const char *kernel) {
    pinion_module **module = module_slot();
    const pinion_code_options options = {sizeof options, .kernel_count = kernel ? 1 : 0,
                                         .kernels = &kernel, .is_library = !kernel};
    DONE(pinion_register_source(registry, source, 0, &options, module));
    return *module;
}

pinion_module *add_spirv(const char *file) {
    size_t size = 0;
    const void *code = read_spirv(file, &size);
    pinion_module **module = module_slot();
    DONE(pinion_register_code(registry, code, size, NULL, module));
    return *module;
}

pinion_module *add_images(size_t count, pi_device_binary_struct *images) {
    pinion_module **module = module_slot();
    DONE(pinion_register_binaries(
        registry, &(pi_device_binaries_struct){1, (uint16_t)count, images}, module));
    return *module;
}

pinion_kernel_id id_of(const char *name) {
    pinion_kernel_id id = 0;
    DONE(pinion_kernel_id_find(registry, NULL, name, &id));
    return id;
}

pinion_kernel *get_kernel(const char *name, const char *options) {
    pinion_kernel **kernel = kernel_slot();
    DONE(pinion_get_kernel(manager, device, id_of(name), options, kernel));
    return *kernel;
}

pinion_bundle *new_bundle(pinion_bundle_options options) {
    pinion_bundle **bundle = bundle_slot();
    options.size = sizeof options;
    DONE(pinion_bundle_create(manager, &options, bundle));
    return *bundle;
}

pinion_bundle *built(pinion_bundle *input) {
    pinion_bundle **bundle = bundle_slot();
    DONE(pinion_bundle_build(input, NULL, bundle));
    return *bundle;
}

pinion_kernel *kernel_in(pinion_bundle *bundle, const char *name) {
    pinion_kernel **kernel = kernel_slot();
    DONE(pinion_bundle_get_kernel(bundle, device, id_of(name), kernel));
    return *kernel;
}

pi_device_binary_struct image_of(const char *target, const void *code, size_t size,
                                 const char *kernel) {
    _pi_offload_entry entry = scratch(sizeof *entry);
    entry->name = (char *)kernel;
    pi_device_binary_property_set sets = scratch(MOST_SETS * sizeof *sets);
    return (pi_device_binary_struct){.Version = 1,
                                     .Kind = 4,
                                     .DeviceTargetSpec = target,
                                     .BinaryStart = code,
                                     .BinaryEnd = (const unsigned char *)code + size,
                                     .EntriesBegin = entry,
                                     .EntriesEnd = entry + (kernel ? 1 : 0),
                                     .PropertySetsBegin = sets,
                                     .PropertySetsEnd = sets};
}

pi_device_binary_struct native_image(const char *source, const char *kernel) {
    pi_program program = new_program(source);
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    size_t size = 0;
    const void *code = binary_of(program, &size);
    return image_of("native", code, size, kernel);
}

pi_device_binary_struct spirv_image(const char *file, const char *kernel) {
    size_t size = 0;
    const void *code = read_spirv(file, &size);
    return image_of("spir64", code, size, kernel);
}

static pi_device_binary_property new_property(pi_device_binary_struct *image, const char *name) {
    pi_device_binary_property_set set = image->PropertySetsBegin;
    while (set != image->PropertySetsEnd && strcmp(set->Name, name) != 0)
        ++set;
    if (set == image->PropertySetsEnd) {
        ++image->PropertySetsEnd;
        set->Name = (char *)name;
        set->PropertiesBegin = set->PropertiesEnd =
            scratch(MOST_PROPERTIES * sizeof *set->PropertiesBegin);
    }
    return set->PropertiesEnd++;
}

void add_number(pi_device_binary_struct *image, const char *set, const char *name, uint32_t value) {
    *new_property(image, set) =
        (_pi_device_binary_property_struct){(char *)name, NULL, PI_PROPERTY_TYPE_UINT32, value};
}

void add_array(pi_device_binary_struct *image, const char *set, const char *name, uint64_t bits,
               const void *bytes, size_t size) {
    uint64_t *value = scratch(sizeof *value + size);
    *value = bits;
    memcpy(value + 1, bytes, size);
    *new_property(image, set) = (_pi_device_binary_property_struct){
        (char *)name, value, PI_PROPERTY_TYPE_BYTE_ARRAY, sizeof *value + size};
}

int stored_by(pinion_kernel *kernel) {
    pi_mem out = new_buffer(sizeof(int), NULL);
    DONE(LAUNCH(kernel, ARGUMENTS({PINION_ARGUMENT_BUFFER, out}), .global_size = {1}));
    return *(int *)read_buffer(out);
}
