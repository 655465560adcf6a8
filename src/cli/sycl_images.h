/* The part of the audit library that deals with code that DPC++ built ahead of time. Pinion's
 * devices run only a SYCL program's SPIR-V. */
#ifndef PINION_CLI_SYCL_IMAGES_H
#define PINION_CLI_SYCL_IMAGES_H

#include <link.h>

/* Says so if the file has kernels, but none as SPIR-V. DPC++ would only fail to find them. */
void warn_unless_spirv(const char *path);

/* Given the address of urDeviceSelectBinary, returns that of a function to call in its place. DPC++
 * takes any OpenCL device for one of Intel's, and would prefer their code to SPIR-V. */
uintptr_t prefer_spirv(uintptr_t select_binary);

#endif
