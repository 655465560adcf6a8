// Making programs, asking about them, and reaching their variables.
#include "front/cl/table.h"
#include "front/programs.h"

// Intel's drivers have these calls, which DPC++ needs for a device_global. No header declares them.
using clEnqueueReadGlobalVariableINTEL_fn = cl_int (*)(cl_command_queue, cl_program, const char *,
                                                       cl_bool, size_t, size_t, void *, cl_uint,
                                                       const cl_event *, cl_event *);
using clEnqueueWriteGlobalVariableINTEL_fn = cl_int (*)(cl_command_queue, cl_program, const char *,
                                                        cl_bool, size_t, size_t, const void *,
                                                        cl_uint, const cl_event *, cl_event *);
using clGetDeviceGlobalVariablePointerINTEL_fn = cl_int (*)(cl_device_id, cl_program, const char *,
                                                            size_t *, void **);

namespace pinion::front::cl {
namespace {

Ref<Program> clCreateProgramWithSource(Context &context, cl_uint count,
                                       NotNull<const char **> strings, const size_t *lengths) {
    if (count == 0)
        fail(PI_ERROR_INVALID_VALUE, "count is 0");
    std::string source;
    for (size_t i = 0; i < count; ++i) {
        if (!strings[i])
            fail(PI_ERROR_INVALID_VALUE, "strings[{}] is null", i);
        // Each may be a whole file, with its byte order mark, or have its terminator counted.
        source += checked_source(lengths && lengths[i] != 0 ? bytes_at(strings[i], lengths[i])
                                                            : strings[i])
                      .bytes;
    }
    return make<Program>(context, checked_source(source));
}

Ref<Program> clCreateProgramWithIL(Context &context, NotNull<const void *> il, size_t size) {
    return make<Program>(context, checked_spirv(context, bytes_at(il, size)));
}

Ref<Program> clCreateProgramWithBinary(Context &context,
                                       Devices devices, // NOLINT(*-value-param): as bound
                                       NotNull<const size_t *> sizes,
                                       NotNull<const unsigned char **> binaries, cl_int *statuses) {
    return program_of_binaries(context, devices, sizes, binaries, {}, statuses);
}

void clGetProgramInfo(Program &program, cl_program_info query, Reply reply) {
    if (query == CL_PROGRAM_IL) {
        const std::shared_ptr<const Code> code = program.builds().front().code;
        reply.set_bytes(code->bytes.data(),
                        code->form == Code::Form::spirv ? code->bytes.size() : 0);
    } else if (query == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT ||
               query == CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT) {
        program.executables();
        reply.set<cl_bool>(CL_FALSE);
    } else {
        describe_program<Api>(program, query, reply);
    }
}

void clGetDeviceGlobalVariablePointerINTEL(Device &device, Program &program,
                                           NotNull<const char *> name, size_t *size,
                                           void *&pointer) {
    const std::optional<Variable> variable =
        program.module_for(device)->find_variable(name.pointer);
    if (!variable)
        fail(PI_ERROR_INVALID_ARG_VALUE, "the program has no variable '{}'", name.pointer);
    pointer = variable->address;
    if (size)
        *size = variable->size;
}

constexpr auto read_variable = transfer_variable<Api, PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_READ>;
constexpr auto write_variable =
    transfer_variable<Api, PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_WRITE>;

} // namespace

void bind_programs(Table &table) {
    PINION_CL_BIND(clCreateProgramWithSource, context, count, strings, lengths, errcode_ret);
    PINION_CL_BIND(clCreateProgramWithIL, context, il, length, errcode_ret);
    table.extensions["clCreateProgramWithILKHR"] =
        reinterpret_cast<void *>(table.dispatch.clCreateProgramWithIL);
    PINION_CL_BIND(clCreateProgramWithBinary, context, num_devices, device_list, lengths, binaries,
                   binary_status, errcode_ret);
    PINION_CL_BIND(clGetProgramInfo, program, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clRetainProgram, retain<Program>, program);
    PINION_CL_BIND_AS(clReleaseProgram, release<Program>, program);
    PINION_CL_EXTEND_AS(clEnqueueReadGlobalVariableINTEL, read_variable, command_queue, program,
                        name, blocking_read, size, offset, ptr, PINION_CL_ORDERING);
    PINION_CL_EXTEND_AS(clEnqueueWriteGlobalVariableINTEL, write_variable, command_queue, program,
                        name, blocking_write, size, offset, ptr, PINION_CL_ORDERING);
    PINION_CL_EXTEND(clGetDeviceGlobalVariablePointerINTEL, device, program, name, size_ret,
                     pointer_ret);
}

} // namespace pinion::front::cl
