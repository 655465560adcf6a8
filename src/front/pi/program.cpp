// Making programs, and asking about them.
#include "formats/property.h"
#include "front/pi/table.h"
#include "front/programs.h"

#include <algorithm>

namespace pinion::front::pi {
namespace {

void pinionProgramCreateWithSource(Context &context, NotNull<const char *> source, size_t size,
                                   Out<Program> result) {
    size = size == 0 ? std::strlen(source) : size;
    result.give(make<Program>(context, checked_source(bytes_at(source, size))));
}

void piProgramCreate(Context &context, NotNull<const void *> il, size_t size, Out<Program> result) {
    result.give(make<Program>(context, checked_spirv(context, bytes_at(il, size))));
}

Metadata metadata_of(size_t count, const pi_device_binary_property *properties) {
    if (count != 0 && !properties)
        fail(PI_ERROR_INVALID_VALUE, "metadata_count is {}, but metadata is null", count);
    Metadata metadata;
    for (size_t i = 0; i < count; ++i) {
        if (!properties[i] || !properties[i]->Name)
            fail(PI_ERROR_INVALID_VALUE, "metadata[{}] is null or has no name", i);
        metadata.emplace(properties[i]->Name, payload_of(*properties[i]));
    }
    return metadata;
}

void piProgramCreateWithBinary(Context &context, Devices devices, // NOLINT(*-value-param): as bound
                               NotNull<const size_t *> sizes,
                               NotNull<const unsigned char **> binaries, size_t metadata_count,
                               const pi_device_binary_property *properties, pi_int32 *statuses,
                               Out<Program> result) {
    result.give(program_of_binaries(context, devices, sizes, binaries,
                                    metadata_of(metadata_count, properties), statuses));
}

// DPC++ calls this to learn whether a program has a kernel.
void piextGetDeviceFunctionPointer(Device &device, Program &program, NotNull<const char *> name,
                                   pi_uint64 &address) {
    address = 0;
    const std::vector<std::string> names = program.module_for(device)->kernel_names();
    if (std::ranges::find(names, name.pointer) == names.end())
        fail(PI_ERROR_INVALID_KERNEL_NAME, "the program has no kernel '{}'", name.pointer);
    fail(PI_ERROR_FUNCTION_ADDRESS_IS_NOT_AVAILABLE, "kernel '{}' cannot be called by address",
         name.pointer);
}

void piextProgramCreateWithNativeHandle(pi_native_handle native, Context &context, bool owned,
                                        Out<Program> result) {
    result.give(context.import_program(require_native(native), owned));
}

} // namespace

void bind_programs(Table &table) {
    PINION_BIND(pinionProgramCreateWithSource);
    PINION_BIND(piProgramCreate);
    PINION_BIND(piProgramCreateWithBinary);
    PINION_BIND_AS(piProgramGetInfo, describe_program<Api>);
    PINION_BIND_AS(piProgramRetain, retain<Program>);
    PINION_BIND_AS(piProgramRelease, release<Program>);
    PINION_BIND(piextGetDeviceFunctionPointer);
    PINION_BIND_AS(piextEnqueueDeviceGlobalVariableRead,
                   transfer_variable<Api, PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_READ>);
    PINION_BIND_AS(piextEnqueueDeviceGlobalVariableWrite,
                   transfer_variable<Api, PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_WRITE>);
    PINION_BIND_AS(piextProgramGetNativeHandle, get_native<Program>);
    PINION_BIND(piextProgramCreateWithNativeHandle);
}

} // namespace pinion::front::pi
