/* The image registry: an application says once what code it has, for whichever devices.
 *
 * An *image* is code in one form: OpenCL C, SPIR-V, or a native binary. A *module* is the images
 * that were registered together. Where several images of a module have one kernel, each device gets
 * the one that suits it best; program_manager.h does that, and the building.
 *
 * Every call is thread-safe. A null `registry` is the process's own. A call that fails changes
 * nothing, and pinion_last_error has the cause. The registry copies all that it is given. */
#ifndef PINION_REGISTRY_H
#define PINION_REGISTRY_H

#include "loader.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_registry pinion_registry;
typedef struct pinion_module pinion_module;

/* One kernel of one module. It is never 0, and never used again in the process. */
typedef uint64_t pinion_kernel_id;

/* Creates a registry apart from the process's own. */
PINION_EXPORT pi_result pinion_registry_create(pinion_registry **registry);
/* It lasts until its modules and program managers are gone too. Null is ignored. */
PINION_EXPORT void pinion_registry_release(pinion_registry *registry);

/* ---- Registering ---- */

typedef struct pinion_code_options {
    size_t size; /* sizeof(pinion_code_options) */
    const char *compile_options;
    const char *link_options;
    /* For source and native binaries, whose kernels the registry cannot see. With no list, it takes
     * on trust any name that is looked up in the module. */
    size_t kernel_count;
    const char *const *kernels;
    /* Source that has no kernels, only functions for others to link with. */
    bool is_library;
} pinion_code_options;

/* In these three, `options` may be null. So may `module`, which then stays registered for good. */

/* Registers OpenCL C text. With a `size` of 0 it ends at its terminator. */
PINION_EXPORT pi_result pinion_register_source(pinion_registry *registry, const char *source,
                                               size_t size, const pinion_code_options *options,
                                               pinion_module **module);
/* Registers a pack from pinion-cc, a SPIR-V module, or one native binary. */
PINION_EXPORT pi_result pinion_register_code(pinion_registry *registry, const void *code,
                                             size_t size, const pinion_code_options *options,
                                             pinion_module **module);
/* Registers images as DPC++ embeds them, with their property sets. */
PINION_EXPORT pi_result pinion_register_binaries(pinion_registry *registry,
                                                 const pi_device_binaries_struct *binaries,
                                                 pinion_module **module);

/* Ends the module and its kernel IDs. Kernels that were made from it still work. Null is ignored.
 */
PINION_EXPORT void pinion_unregister(pinion_module *module);

/* ---- Kernel IDs ---- */

/* With a null `module`, exactly one module of the registry must have the kernel. */
PINION_EXPORT pi_result pinion_kernel_id_find(pinion_registry *registry, pinion_module *module,
                                              const char *name, pinion_kernel_id *id);
/* Gives the ID that stands for a device's built-in kernel of that name. No image has it. */
PINION_EXPORT pi_result pinion_kernel_id_built_in(pinion_registry *registry, const char *name,
                                                  pinion_kernel_id *id);
/* Gives text that lasts as long as the ID, or null if there is no such ID. */
PINION_EXPORT const char *pinion_kernel_id_name(pinion_registry *registry, pinion_kernel_id id);
/* Whether some image says that the kernel uses `assert`. */
PINION_EXPORT bool pinion_kernel_id_uses_assert(pinion_registry *registry, pinion_kernel_id id);
/* Counts the modules' IDs, and gives up to `capacity` of them, oldest first. */
PINION_EXPORT pi_result pinion_registry_get_kernel_ids(pinion_registry *registry, size_t capacity,
                                                       pinion_kernel_id *ids, size_t *count);

/* ---- Looking at images ---- */

typedef enum pinion_image_form {
    PINION_IMAGE_SOURCE = 0,
    PINION_IMAGE_SPIRV = 1,
    PINION_IMAGE_NATIVE = 2,
} pinion_image_form;

/* A specialization constant. In plain SPIR-V each goes by its ID, as in "7", and by its name too.
 */
typedef struct pinion_constant_info {
    const char *name;
    size_t size;
} pinion_constant_info;

/* Pinion owns it, and later releases may append fields. */
typedef struct pinion_image_info {
    pinion_image_form form;
    /* The target, options, code and property sets. No string of it is null. */
    const pi_device_binary_struct *descriptor;
    size_t kernel_count;
    const char *const *kernels;
    size_t export_count;
    const char *const *exports; /* functions for other images */
    size_t constant_count;
    const pinion_constant_info *constants;
    uint32_t device_libraries; /* DPC++'s mask of those that it needs */
} pinion_image_info;

/* `image` lasts for the call, which may use the registry. */
typedef void (*pinion_image_visitor)(const pinion_image_info *image, void *user_data);

/* Calls `visit` for each image, in the order of registration. */
PINION_EXPORT pi_result pinion_registry_visit_images(pinion_registry *registry,
                                                     pinion_image_visitor visit, void *user_data);
/* Writes each image's code to a file in `folder`, named by its target and its hash. */
PINION_EXPORT pi_result pinion_registry_dump(pinion_registry *registry, const char *folder);

#ifdef __cplusplus
}
#endif

#endif
