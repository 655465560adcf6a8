// A foreign plugin. Macros choose what is wrong with it.
#include <pinion/pi.h>

#include <stdio.h>
#include <string.h>

#ifndef VERSION
#define VERSION "15.47.9"
#endif
#ifndef RESULT
#define RESULT PI_SUCCESS
#endif
#ifndef OVERRUN
#define OVERRUN 0
#endif

int fake_clients;

static pi_result tear_down(void *unused) {
    (void)unused;
    --fake_clients;
    return PI_SUCCESS;
}

static pi_result list_platforms(pi_uint32 capacity, pi_platform *platforms, pi_uint32 *count) {
    (void)capacity;
    (void)platforms;
    *count = 0;
    return PI_SUCCESS;
}

pi_result piPluginInit(pi_plugin *plugin) {
    snprintf(plugin->PluginVersion, sizeof plugin->PluginVersion, VERSION);
    memset(&plugin->PiFunctionTable, 0, sizeof plugin->PiFunctionTable + OVERRUN);
    plugin->PiFunctionTable.piTearDown = tear_down;
    plugin->PiFunctionTable.piPlatformsGet = list_platforms;
    ++fake_clients;
    return RESULT;
}
