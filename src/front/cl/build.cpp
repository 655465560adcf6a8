// Building, compiling and linking programs.
#include "front/builds.h"
#include "front/cl/table.h"

namespace pinion::front::cl {
namespace {

void clBuildProgram(Program &program, Devices devices, const char *options, BuildNotify<Api> notify,
                    void *user_data) {
    if (program.is_made_by_link())
        fail(PI_ERROR_INVALID_OPERATION, "the program was made by clLinkProgram");
    build_program<Api>(program, std::move(devices), options, notify, user_data);
}

void clCompileProgram(Program &program, Devices devices, const char *options,
                      std::vector<Program *> headers, const char **names, BuildNotify<Api> notify,
                      void *user_data) {
    if (headers.empty() != (names == nullptr))
        fail(PI_ERROR_INVALID_VALUE, "num_input_headers is {}, but header_include_names is{} null",
             headers.size(), names ? " not" : "");
    compile_program<Api>(program, std::move(devices), options, std::move(headers), names, notify,
                         user_data);
}

// A link that fails in the code gives both a program, for its log, and an error.
cl_program link_and_return(cl_context context, cl_uint num_devices, const cl_device_id *devices,
                           const char *options, cl_uint num_inputs, const cl_program *inputs,
                           BuildNotify<Api> notify, void *user_data, cl_int *errcode_ret) {
    static constexpr Call call{"clLinkProgram",
                               "(context, num_devices, device_list, options, num_input_programs, "
                               "input_programs, pfn_notify, user_data, program)"};
    cl_program program = nullptr;
    const cl_int code = Entry<Api, call, link_program<Api>>::enter(
        context, num_devices, devices, options, num_inputs, inputs, notify, user_data, &program);
    if (errcode_ret)
        *errcode_ret = code;
    return program;
}

void clGetProgramBuildInfo(Program &program, Device &device, cl_program_build_info query,
                           Reply reply) {
    if (query != CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)
        return describe_build(program, device, query, reply);
    const std::shared_ptr<Module> module = program.build_for(device).module;
    reply.set<size_t>(module ? module->variables_size() : 0);
}

void clSetProgramSpecializationConstant(Program &program, cl_uint id, size_t size,
                                        NotNull<const void *> value) try {
    set_constant(program, id, size, value);
} catch (const Error &refusal) {
    // PI has one code for a wrong size and a wrong ID.
    if (refusal.code() == PI_ERROR_INVALID_VALUE && !program.has_constant(id))
        fail(error(CL_INVALID_SPEC_ID), "the module has no specialization constant {}", id);
    throw;
}

} // namespace

void bind_builds(Table &table) {
    PINION_CL_BIND(clBuildProgram, program, num_devices, device_list, options, pfn_notify,
                   user_data);
    PINION_CL_BIND(clCompileProgram, program, num_devices, device_list, options, num_input_headers,
                   input_headers, header_include_names, pfn_notify, user_data);
    table.dispatch.clLinkProgram = link_and_return;
    PINION_CL_BIND(clGetProgramBuildInfo, program, device, PINION_CL_QUERY);
    PINION_CL_BIND(clSetProgramSpecializationConstant, program, spec_id, spec_size, spec_value);
}

} // namespace pinion::front::cl
