// The least that a plugin can be: one platform with one device, which can say what it is.
//
//     cc -shared -fPIC -Iinclude examples/plugin.c -o libpi_minimal.so
//     PINION_PLUGINS=./libpi_minimal.so pinion ls
#include <pinion/pi.h>

#include <stdio.h>
#include <string.h>

// A handle is a pointer to whatever the plugin likes.
static struct _pi_platform {
    const char *name;
} the_platform = {"Minimal platform"};

static struct _pi_device {
    const char *name;
    pi_device_type type;
} the_device = {"Minimal device", PI_DEVICE_TYPE_ACC};

static _Thread_local struct {
    pi_result code;
    char message[128];
} last_error;

static pi_result fail(pi_result code, const char *cause, unsigned long long value) {
    snprintf(last_error.message, sizeof last_error.message, "%s: %#llx", cause, value);
    return last_error.code = code;
}

static pi_result get_last_error(char **message) {
    *message = last_error.message;
    return last_error.code;
}

// Every query ends like this. A caller may ask for the size alone.
static pi_result reply(const void *answer, size_t size, size_t capacity, void *value,
                       size_t *size_ret) {
    if (value && capacity < size)
        return fail(PI_ERROR_INVALID_VALUE, "the answer takes more bytes than", capacity);
    if (value)
        memcpy(value, answer, size);
    if (size_ret)
        *size_ret = size;
    return PI_SUCCESS;
}

static pi_result get_platforms(pi_uint32 capacity, pi_platform *platforms, pi_uint32 *count) {
    if (platforms && capacity != 0)
        *platforms = &the_platform;
    if (count)
        *count = 1;
    return PI_SUCCESS;
}

static pi_result describe_platform(pi_platform platform, pi_platform_info query, size_t capacity,
                                   void *value, size_t *size) {
    if (query != PI_PLATFORM_INFO_NAME)
        return fail(PI_ERROR_INVALID_VALUE, "the query is unknown", query);
    return reply(platform->name, strlen(platform->name) + 1, capacity, value, size);
}

static pi_result get_devices(pi_platform platform, pi_device_type type, pi_uint32 capacity,
                             pi_device *devices, pi_uint32 *count) {
    const bool matches = platform == &the_platform && (type & the_device.type);
    if (matches && devices && capacity != 0)
        *devices = &the_device;
    if (count)
        *count = matches;
    return PI_SUCCESS;
}

static pi_result describe_device(pi_device device, pi_device_info query, size_t capacity,
                                 void *value, size_t *size) {
    switch (query) {
    case PI_DEVICE_INFO_NAME:
        return reply(device->name, strlen(device->name) + 1, capacity, value, size);
    case PI_DEVICE_INFO_TYPE:
        return reply(&device->type, sizeof device->type, capacity, value, size);
    default: return fail(PI_ERROR_INVALID_VALUE, "the query is unknown", query);
    }
}

// The loader fills the slots that stay null, and they answer PI_ERROR_UNSUPPORTED_FEATURE.
pi_result piPluginInit(pi_plugin *plugin) {
    if (strncmp(plugin->PiVersion, _PI_H_VERSION_STRING, sizeof _PI_H_VERSION_STRING - 1) != 0)
        return PI_ERROR_INVALID_OPERATION;
    snprintf(plugin->PluginVersion, sizeof plugin->PluginVersion, _PI_H_VERSION_STRING ".1");
    plugin->PiFunctionTable = (pi_function_table){
        .piPluginGetLastError = get_last_error,
        .piPlatformsGet = get_platforms,
        .piPlatformGetInfo = describe_platform,
        .piDevicesGet = get_devices,
        .piDeviceGetInfo = describe_device,
    };
    return PI_SUCCESS;
}
