// For tests of OpenCL's command buffers.
#ifndef PINION_TEST_CL_COMMAND_BUFFER_H
#define PINION_TEST_CL_COMMAND_BUFFER_H

#include "fixture.h"

#include "../../src/front/cl/command_buffer_khr.h"

typedef pinion_cl_command_buffer_khr Commands;
typedef pinion_cl_mutable_command_khr Launch;
typedef pinion_cl_mutable_dispatch_config_khr Config;
typedef pinion_cl_mutable_dispatch_arg_khr Argument;

// A call, as in KHR(FinalizeCommandBuffer)(commands).
#define KHR(name)                                                                   \
    ((pinion_cl##name##KHR_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, \
                                                                       "cl" #name "KHR"))

// It is released when the test ends.
static inline Commands new_commands(cl_command_queue on, cl_ulong flags) {
    const cl_ulong properties[] = {PINION_CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    Commands commands = CL_MAKE(KHR(CreateCommandBuffer), 1, &on, properties);
    cl_keep((void (*)(void))KHR(ReleaseCommandBuffer), commands);
    return commands;
}

// With one or two configurations.
static inline cl_int update(Commands commands, cl_uint count, const Config *configs) {
    const cl_uint types[2] = {PINION_CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR};
    return KHR(UpdateMutableCommands)(commands, count, types,
                                      (const void *[]){configs, configs + 1});
}

#endif
