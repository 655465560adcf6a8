/* The program manager: the right build of a registered kernel for any device, built once and
 * again only when a header or the compiler has changed. A kernel or bundle keeps the code it has.
 *
 *     pinion_register_source(NULL, source, 0, NULL, NULL);
 *     pinion_kernel_id_find(NULL, NULL, "saxpy", &id);
 *     pinion_program_manager_create(plugin->pi, plugin->ext, context, NULL, &manager);
 *     pinion_get_kernel(manager, device, id, NULL, &kernel);
 *     pinion_kernel_launch(kernel, queue, &launch);
 *
 * Bundles take the same steps one at a time, to set specialization constants or to link.
 *
 * Every call is thread-safe, and handles may be released in any order. Releasing null is ignored. A
 * call that fails changes nothing, and pinion_last_error has the cause. Options, as a struct or as
 * text, may be null. A call that lists things sets `count`, and gives up to `capacity` of them. */
#ifndef PINION_PROGRAM_MANAGER_H
#define PINION_PROGRAM_MANAGER_H

#include "registry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_program_manager pinion_program_manager;
typedef struct pinion_bundle pinion_bundle;
typedef struct pinion_device_image pinion_device_image;
typedef struct pinion_kernel pinion_kernel;

/* ---- Managers ---- */

/* For each string, null means the variable of that name. */
typedef struct pinion_program_manager_options {
    size_t size; /* sizeof(pinion_program_manager_options) */
    pinion_registry *registry;
    /* Passes over native binaries, so that code is compiled for the very device. */
    bool requires_jit;
    const char *override_image;   /* PINION_OVERRIDE_IMAGE: a file in place of every image */
    const char *compile_options;  /* PINION_COMPILE_OPTIONS: in place of all others */
    const char *link_options;     /* PINION_LINK_OPTIONS: likewise */
    const char *device_libraries; /* PINION_DEVICE_LIBRARIES: where libsycl-fallback-*.spv are */
    size_t program_limit;         /* of those kept in memory while nothing uses them; 0 is 1024 */
} pinion_program_manager_options;

/* Creates a manager for a context of any plugin. `ext` is null for a foreign plugin, which then
 * builds no source. The manager retains the context. */
PINION_EXPORT pi_result pinion_program_manager_create(const pi_function_table *pi,
                                                      const pinion_extension_table *ext,
                                                      pi_context context,
                                                      const pinion_program_manager_options *options,
                                                      pinion_program_manager **manager);
PINION_EXPORT void pinion_program_manager_release(pinion_program_manager *manager);

/* Gives all that the compiler said in this thread's latest failed build, or "". The text lasts
 * until the thread's next. */
PINION_EXPORT const char *pinion_last_build_log(void);

/* ---- Kernels ---- */

/* Chooses an image, builds it with default constants and with its module's libraries, and gives the
 * kernel. Threads that ask at once share one build, and a failure is not remembered. */
PINION_EXPORT pi_result pinion_get_kernel(pinion_program_manager *manager, pi_device device,
                                          pinion_kernel_id id, const char *options,
                                          pinion_kernel **kernel);
PINION_EXPORT void pinion_kernel_release(pinion_kernel *kernel);

/* Lends the PI kernel, for queries. Others share it, so leave its arguments alone. */
PINION_EXPORT pi_kernel pinion_kernel_get_handle(const pinion_kernel *kernel);

typedef enum pinion_launch_argument_kind {
    PINION_ARGUMENT_VALUE = 0,   /* the `size` bytes at `value` */
    PINION_ARGUMENT_BUFFER = 1,  /* `value` is a pi_mem, or null */
    PINION_ARGUMENT_POINTER = 2, /* `value` is a USM pointer */
    PINION_ARGUMENT_LOCAL = 3,   /* `size` bytes for each work-group */
    PINION_ARGUMENT_IMAGE = 4,   /* `value` is a pi_mem */
    PINION_ARGUMENT_SAMPLER = 5, /* `value` is a pi_sampler */
    /* Where a native image from DPC++ takes its specialization constants. The manager fills it in.
     */
    PINION_ARGUMENT_CONSTANTS = 6,
    /* For pinion_run alone. */
    PINION_ARGUMENT_MEMORY = 7, /* `value` is a pinion_memory, or null for a null pointer */
    PINION_ARGUMENT_RING = 8,   /* `value` is a pinion_ring */
    /* For both: the first `size` bytes of the field `value` itself. Bindings find it cheaper. */
    PINION_ARGUMENT_INLINE = 9,
    /* For pinion_run alone: a view of the pinion_memory at `value`, from byte `size` to its end. */
    PINION_ARGUMENT_MEMORY_AT = 10,
} pinion_launch_argument_kind;

typedef struct pinion_launch_argument {
    pinion_launch_argument_kind kind;
    const void *value;
    size_t size;
} pinion_launch_argument;

typedef struct pinion_launch {
    size_t size; /* sizeof(pinion_launch) */
    /* All that the source declares. Those that the compiler eliminated are left out here. */
    size_t argument_count;
    const pinion_launch_argument *arguments;
    size_t global_size[3]; /* 0 in the second and third if they are unused */
    size_t local_size[3];  /* all 0 to leave it to the device */
    size_t offset[3];
    pi_uint32 wait_count;
    const pi_event *wait_list;
    pi_event *event; /* may be null */
} pinion_launch;

/* Sets the arguments and enqueues as one step, so any threads may share a kernel. `queue` is on the
 * kernel's device. */
PINION_EXPORT pi_result pinion_kernel_launch(pinion_kernel *kernel, pi_queue queue,
                                             const pinion_launch *launch);

/* ---- Bundles ---- */

typedef enum pinion_bundle_state {
    PINION_BUNDLE_INPUT = 0,
    PINION_BUNDLE_OBJECT = 1,
    PINION_BUNDLE_EXECUTABLE = 2,
} pinion_bundle_state;

/* Whether the bundle is to have the image, which is the best of its kind for `device`. */
typedef bool (*pinion_image_selector)(const pinion_image_info *image, pi_device device,
                                      void *user_data);

typedef struct pinion_bundle_options {
    size_t size; /* sizeof(pinion_bundle_options) */
    pinion_bundle_state state;
    size_t device_count; /* 0 for all of the context's */
    const pi_device *devices;
    /* With a list, only these kernels' images and their modules' libraries. Each kernel must have
     * an image for one of the devices at least. */
    size_t kernel_count;
    const pinion_kernel_id *kernels;
    pinion_image_selector select; /* may be null */
    void *user_data;
} pinion_bundle_options;

/* Gathers, for each device, the best images that run on it, and brings them to the state. */
PINION_EXPORT pi_result pinion_bundle_create(pinion_program_manager *manager,
                                             const pinion_bundle_options *options,
                                             pinion_bundle **bundle);
PINION_EXPORT void pinion_bundle_release(pinion_bundle *bundle);

/* These four make a new bundle, which keeps the constants, and leave the old ones as they are. A
 * native binary passes through a compile unchanged, and is linked with nothing. */

/* From input to object. */
PINION_EXPORT pi_result pinion_bundle_compile(pinion_bundle *input, const char *options,
                                              pinion_bundle **object);
/* From objects of one manager to an executable: one program for each device that they all have. */
PINION_EXPORT pi_result pinion_bundle_link(size_t count, pinion_bundle *const *objects,
                                           const char *options, pinion_bundle **executable);
/* From input to executable: a program for each image that has kernels, with the bundle's libraries.
 */
PINION_EXPORT pi_result pinion_bundle_build(pinion_bundle *input, const char *options,
                                            pinion_bundle **executable);
/* Bundles of one manager, state and list of devices, as one. Of equal images the first is kept. */
PINION_EXPORT pi_result pinion_bundle_join(size_t count, pinion_bundle *const *bundles,
                                           pinion_bundle **joined);

/* Sets a constant in each image of an input bundle that has it. SPIR-V is compiled with the value
 * folded in. A native image reads it through PINION_ARGUMENT_CONSTANTS, and so is built only once.
 */
PINION_EXPORT pi_result pinion_bundle_set_constant(pinion_bundle *bundle, const char *name,
                                                   const void *value, size_t size);
/* Gives a constant's value, or its default. `is_set` may be null. */
PINION_EXPORT pi_result pinion_bundle_get_constant(pinion_bundle *bundle, const char *name,
                                                   void *value, size_t size, bool *is_set);

PINION_EXPORT pinion_bundle_state pinion_bundle_get_state(const pinion_bundle *bundle);
PINION_EXPORT pi_result pinion_bundle_get_devices(const pinion_bundle *bundle, size_t capacity,
                                                  pi_device *devices, size_t *count);
/* In rising order, without the kernels that were not listed when their code was registered. */
PINION_EXPORT pi_result pinion_bundle_get_kernel_ids(const pinion_bundle *bundle, size_t capacity,
                                                     pinion_kernel_id *ids, size_t *count);
/* With a null `device`, on any. */
PINION_EXPORT bool pinion_bundle_has_kernel(const pinion_bundle *bundle, pinion_kernel_id id,
                                            pi_device device);
/* From an executable bundle. `device` may be null if the bundle has only one. */
PINION_EXPORT pi_result pinion_bundle_get_kernel(pinion_bundle *bundle, pi_device device,
                                                 pinion_kernel_id id, pinion_kernel **kernel);

/* ---- Device images: a bundle's parts, each for one device. They last as long as it does. ---- */

/* Gives null past the last. */
PINION_EXPORT const pinion_device_image *pinion_bundle_get_image(const pinion_bundle *bundle,
                                                                 size_t index);
PINION_EXPORT pi_device pinion_device_image_get_device(const pinion_device_image *image);
/* Gives each registered image that it was made from, and null past the last. */
PINION_EXPORT const pinion_image_info *
pinion_device_image_get_info(const pinion_device_image *image, size_t index);
PINION_EXPORT bool pinion_device_image_has_kernel(const pinion_device_image *image,
                                                  pinion_kernel_id id);
/* Lends the PI program. Null until something has been compiled or built. */
PINION_EXPORT pi_program pinion_device_image_get_program(const pinion_device_image *image);
/* Gives the driver's program of an executable image, with no reference added. */
PINION_EXPORT pi_result pinion_device_image_get_native(const pinion_device_image *image,
                                                       pi_native_handle *native);

#ifdef __cplusplus
}
#endif

#endif
