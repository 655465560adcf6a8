// Building, compiling and linking programs.
#include "front/builds.h"
#include "front/cl/table.h"

namespace pinion::front::cl {
namespace {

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

} // namespace

void bind_builds(Table &table) {
    PINION_CL_BIND_AS(clBuildProgram, build_program<Api>, program, num_devices, device_list,
                      options, pfn_notify, user_data);
    PINION_CL_BIND_AS(clCompileProgram, compile_program<Api>, program, num_devices, device_list,
                      options, num_input_headers, input_headers, header_include_names, pfn_notify,
                      user_data);
    table.dispatch.clLinkProgram = link_and_return;
    PINION_CL_BIND(clGetProgramBuildInfo, program, device, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clSetProgramSpecializationConstant, set_constant, program, spec_id, spec_size,
                      spec_value);
}

} // namespace pinion::front::cl
