/* Pinion's additions to PI: a second table of functions, listed in pi_ext_functions.def.
 *
 * The table only ever grows at its end. A foreign PI plugin has none. */
#ifndef PINION_PI_EXT_H
#define PINION_PI_EXT_H

#include "kernel.h"
#include "pi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The status of a launch in which a check or an `assert` failed. The device stays usable. */
#define PINION_KERNEL_FAULT ((pi_result)(-2002))
/* The status of a launch that pinionQueueCancel stopped. */
#define PINION_CANCELLED ((pi_result)(-2003))

typedef PI_ENUM(pinion_parameter_info, pi_uint32){
    PINION_PARAMETER_INFO_NAME = 1,       /* a string */
    PINION_PARAMETER_INFO_TYPE_NAME = 2,  /* a string in OpenCL C, such as "uint" or "float4*" */
    PINION_PARAMETER_INFO_KIND = 3,       /* a pinion_parameter_kind, as a pi_uint32 */
    PINION_PARAMETER_INFO_SIZE = 4,       /* a size_t: bytes of a by-value parameter, or 0 */
    PINION_PARAMETER_INFO_TYPE_FLAGS = 5, /* a pi_uint32 of pinion_type_flag bits */
} pinion_parameter_info;

/* What the name of a parameter's type cannot say. */
typedef PI_ENUM(pinion_type_flag, pi_uint32){
    PINION_TYPE_ALIASED = 1,    /* it was declared as a typedef or an enum of the named type */
    PINION_TYPE_SIGNLESS = 2,   /* its integers may as well be unsigned: the code does not say */
    PINION_TYPE_UNRESOLVED = 4, /* the name is the program's own, and may stand for anything */
} pinion_type_flag;

/* Puts the client's own work on `queue`, which is a CUstream, a hipStream_t or a cl_command_queue.
 * The device's context is current. On the emulator it does the work itself, before it returns.
 * Anything but PI_SUCCESS fails the command. Of PI it may call only the queries of other objects
 * than queues and events. */
typedef pi_result (*pinion_native_command)(pi_native_handle queue, void *user_data);

typedef struct pinion_physical_mem_struct *pinion_physical_mem;

typedef PI_ENUM(pinion_virtual_mem_info, pi_uint32){
    PINION_VIRTUAL_MEM_INFO_GRANULARITY = 1, /* a size_t; 0 if there is no virtual memory */
    /* A pi_bool: whether a kernel is sure to see what an earlier one wrote through another address
     * of the same memory. */
    PINION_VIRTUAL_MEM_INFO_COHERENT_ALIASES = 2,
} pinion_virtual_mem_info;

typedef PI_ENUM(pinion_access, pi_uint32){
    PINION_ACCESS_NONE = 0,
    PINION_ACCESS_READ = 1,
    PINION_ACCESS_READ_WRITE = 2,
} pinion_access;

typedef struct pinion_extension_table {
    size_t size; /* of the table that the plugin was built with */
#define PI_FUNCTION(name, parameters) pi_result(*name) parameters;
#include "pi_ext_functions.def"
#undef PI_FUNCTION
} pinion_extension_table;

/* Whether `table`, which may be null or from an older plugin, has the named function. */
#define PINION_HAS_EXTENSION(table, name) \
    ((table) != NULL && (table)->size > offsetof(pinion_extension_table, name))

/* Gives the table, which lasts as long as the process. */
PINION_EXPORT const pinion_extension_table *pinionPluginExtensions(void);

#ifdef __cplusplus
}
#endif

#endif
