// What makes a plugin an installable client driver: its exports, and its table of calls.
#include "core/objects/discovery.h"
#include "front/cl/table.h"
#include "front/opencl_handle.h"

namespace pinion::front::cl {
namespace {

void *find_extension(const char *name) noexcept;

// OpenCL has no call that ends a driver's use, so the front stays a client for good.
const Table &start_driver() {
    static const Table &started = *[] {
        auto table = std::make_unique<Table>(dispatch_table);
        for (const auto bind :
             {bind_absent_features, bind_buffers, bind_builds, bind_command_buffers, bind_contexts,
              bind_devices, bind_events, bind_image_commands, bind_images, bind_kernel_queries,
              bind_kernels, bind_memory_objects, bind_mutable_dispatch, bind_platforms,
              bind_programs, bind_queues, bind_samplers, bind_svm, bind_usm})
            bind(*table);
        table->dispatch.clGetExtensionFunctionAddress = find_extension;
        table->dispatch.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform,
                                                                      const char *name) {
            return from_handle<Api, Platform>(platform) ? find_extension(name) : nullptr;
        };
        // Loaders look these two up in different ways.
        table->extensions["clIcdGetPlatformIDsKHR"] =
            reinterpret_cast<void *>(dispatch_table.clGetPlatformIDs);
        table->extensions["clGetPlatformInfo"] =
            reinterpret_cast<void *>(dispatch_table.clGetPlatformInfo);
        add_client();
        return table.release();
    }();
    return started;
}

void *find_extension(const char *name) noexcept {
    void *function = nullptr;
    quietly([&] {
        const auto &extensions = start_driver().extensions;
        if (const auto found = extensions.find(name ? name : ""); found != extensions.end())
            function = found->second;
    });
    return function;
}

cl_int try_to_start(const char *call) {
    return Api::result_of(guarded(call, start_driver));
}

} // namespace

cl_icd_dispatch dispatch_table;

void Api::notify_context_of(const void *handle) noexcept {
    if (!handle || static_cast<const HandleWords::Word *>(handle)->load() != word())
        return;
    Object *object = Object::behind(front, handle);
    const auto *member = dynamic_cast<ContextObject *>(object);
    if (const Context *context = member ? &member->context() : dynamic_cast<Context *>(object)) {
        const LastError failure = last_error(); // the callback may make a call that fails
        context->notify(failure.message);
    }
}

} // namespace pinion::front::cl

void *pinion::front::opencl_handle_of(core::Object &object) {
    cl::start_driver();
    object.word(core::Front::cl) = cl::Api::word();
    return object.handle(core::Front::cl);
}

namespace driver = pinion::front::cl;

[[gnu::visibility("default")]] cl_int
clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    const cl_int code = driver::try_to_start(__func__);
    return code != CL_SUCCESS
               ? code
               : driver::dispatch_table.clGetPlatformIDs(num_entries, platforms, num_platforms);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform,
                                                        cl_platform_info param_name,
                                                        size_t param_value_size, void *param_value,
                                                        size_t *param_value_size_ret) {
    const cl_int code = driver::try_to_start(__func__);
    return code != CL_SUCCESS
               ? code
               : driver::dispatch_table.clGetPlatformInfo(platform, param_name, param_value_size,
                                                          param_value, param_value_size_ret);
}

[[gnu::visibility("default")]] void *clGetExtensionFunctionAddress(const char *func_name) {
    return driver::find_extension(func_name);
}
