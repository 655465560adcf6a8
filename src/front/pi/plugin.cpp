// The two exported functions, and the calls about the plugin as a whole.
#include "front/opencl_handle.h"
#include "front/pi/table.h"
#include "support/plugin_version.h"
#include "support/settings.h"

namespace pinion::front::pi {
namespace {

template <const Call &call, class... Args>
pi_result unsupported(Args... arguments) {
    pi_result (*const refuse)(Args...) = [](Args... /*arguments*/) {
        return guarded(call.name, [] {
            fail(PI_ERROR_UNSUPPORTED_FEATURE, "this plugin does not support the call");
        });
    };
    return tracing::is_on() ? run_traced(call, refuse, arguments...) : refuse(arguments...);
}

pi_result get_last_error(char **message) {
    if (!message)
        return PI_ERROR_INVALID_VALUE;
    *message = last_error().message;
    return last_error().code;
}

void piTearDown(void * /*unused*/) {
    if (!remove_client())
        fail(PI_ERROR_INVALID_OPERATION, "every piPluginInit has had its piTearDown already");
    tracing::flush();
}

void piPluginGetBackendOption(Platform & /*platform*/, NotNull<const char *> frontend_option,
                              const char *&backend_option) {
    const std::string_view option = frontend_option.pointer;
    if (option == "-O0")
        backend_option = "-cl-opt-disable";
    else if (option.empty() || option == "-O1" || option == "-O2" || option == "-O3")
        backend_option = "";
    else
        fail(PI_ERROR_INVALID_VALUE, "frontend_option '{}' is none of -O0 to -O3", option);
}

void pinionPluginGetAbsenceReason(const char *&reason) {
    reason = discovery().absence_reason.c_str();
}

void pinionPluginSetOption(NotNull<const char *> name, const char *value) {
    if (!std::string_view(name).starts_with("PINION_"))
        fail(PI_ERROR_INVALID_VALUE, "name '{}' does not start with PINION_", name.pointer);
    override_setting(name, value);
    if (const std::string_view set = name.pointer; set == "PINION_TRACE" || set == "PINION_LOG")
        tracing::configure();
}

template <class... Types>
Object *find_any_of(const void *handle) {
    Object *object = nullptr;
    ((object = object ? object : find_object<Types>(Api::front, handle)), ...);
    return object;
}

void pinionGetOpenCLHandle(const void *handle, void *&result) {
    Object *object =
        find_any_of<Platform, Device, Context, Queue, Event, Mem, Sampler, Program, Kernel>(handle);
    if (!object)
        fail(PI_ERROR_INVALID_VALUE, "{} is no handle of this plugin that OpenCL has a type for",
             handle);
    result = opencl_handle_of(*object);
}

Table make_table() {
    Table table{};
    table.size = sizeof(pinion_extension_table);
#define PI_FUNCTION(name, parameters) table.name = unsupported<calls::name>;
#include <pinion/pi_ext_functions.def>
#include <pinion/pi_functions.def>
#undef PI_FUNCTION

    table.piPluginGetLastError = get_last_error;
    PINION_BIND(piTearDown);
    PINION_BIND(piPluginGetBackendOption);
    PINION_BIND(pinionPluginGetAbsenceReason);
    PINION_BIND(pinionPluginSetOption);
    PINION_BIND(pinionGetOpenCLHandle);
    for (const auto bind :
         {bind_buffers, bind_builds, bind_command_buffers, bind_contexts, bind_devices, bind_events,
          bind_images, bind_kernels, bind_programs, bind_queues, bind_usm, bind_virtual_memory})
        bind(table);
    return table;
}

const Table &tables() {
    static const Table table = make_table();
    return table;
}

} // namespace

const Discovery &discovery() {
    forbid_forked_children();
    const Discovery *found = discover();
    if (!found)
        fail(PI_ERROR_UNINITIALIZED, "the plugin has been torn down; call piPluginInit again");
    return *found;
}

} // namespace pinion::front::pi

pi_result piPluginInit(pi_plugin *plugin) {
    using namespace pinion;
    return guarded(__func__, [&] {
        if (!plugin)
            fail(PI_ERROR_INVALID_VALUE, "plugin is null");
        if (!is_our_pi_version(version_text(plugin->PiVersion)))
            fail(PI_ERROR_INVALID_OPERATION, "the caller speaks PI '{}', not " _PI_H_VERSION_STRING,
                 version_text(plugin->PiVersion));
        quietly(core::tracing::configure); // a failure comes again when devices are listed
        core::add_client();
        std::strncpy(plugin->PluginVersion, _PI_H_VERSION_STRING ".1",
                     sizeof plugin->PluginVersion);
        plugin->PiFunctionTable = static_cast<const pi_function_table &>(front::pi::tables());
    });
}

const pinion_extension_table *pinionPluginExtensions(void) {
    return &pinion::front::pi::tables();
}
