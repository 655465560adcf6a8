"""PINION_TRACE, and the calls and leaks of PINION_LOG."""

import json
from collections import Counter

from drivers import settings_for
from tools import BUILD, ROOT, ToolTest

# It leaks a queue and two buffers, and never tears the plugin down.
LEAKY = """
#include <pinion/pinion.h>
int main(int argc, char **argv) {
    pinion_loader *loader; pi_platform platform; pi_device device; pi_context context;
    pi_queue queue; pi_mem buffers[3]; pi_event event; pi_queue_properties flags; size_t time;
    pinion_loader_open(NULL, &loader);
    const pinion_plugin *plugin = pinion_loader_get(loader, 0);
    const pi_function_table *pi = plugin->pi;
    if (argc > 1 && plugin->ext->pinionPluginSetOption("PINION_TRACE", argv[1])) return 2;
    pi->piPlatformsGet(1, &platform, NULL);
    pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 1, &device, NULL);
    pi->piContextCreate(NULL, 1, &device, NULL, NULL, &context);
    pi->piQueueCreate(context, device, 0, &queue);
    for (int i = 0; i < 3; ++i) pi->piMemBufferCreate(context, 0, 64, NULL, &buffers[i], NULL);
    pi->piEnqueueMemBufferCopy(queue, buffers[0], buffers[1], 0, 0, 48, 0, NULL, &event);
    pi->piEnqueueMemBufferCopy(queue, buffers[0], buffers[1], 0, 0, 99, 0, NULL, NULL);
    pi->piQueueFinish(queue);
    plugin->ext->pinionPluginSetOption("PINION_\\"\\n\\xff", NULL);
    pi->piQueueGetInfo(queue, PI_QUEUE_INFO_PROPERTIES, sizeof flags, &flags, NULL);
    if (flags || !pi->piEventGetProfilingInfo(event, PI_PROFILING_INFO_COMMAND_END, 8, &time, NULL))
        return 1;
    pi->piEventRelease(event);
    return pi->piMemRelease(buffers[0]) || pi->piContextRelease(context);
}
"""

REPLAYING = """
#include <pinion/pinion.h>
int main(void) {
    pinion_device *device; pinion_program *program; pinion_memory *x; pinion_graph *graph;
    pinion_open(NULL, &device);
    pinion_build(device, "kernel void count(global int *x) { ++*x; }", NULL, &program);
    pinion_allocate(device, 4, NULL, &x);
    pinion_record_begin(device, &graph);
    pinion_fill(x, "", 1);
    for (int i = 0; i < 3; ++i)
        pinion_run(program, "count", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(x)));
    return pinion_record_end(graph) || pinion_replay(graph) || pinion_wait(device, PINION_FOREVER);
}
"""


class Tracing(ToolTest):
    def leaky(self, *arguments, status=0, source=LEAKY, **settings):
        if not (self.folder / "a.out").exists():
            libraries = [f"-L{BUILD}", "-lpinion", f"-Wl,-rpath,{BUILD}"]
            self.run_tool("cc", "-xc", "-", f"-I{ROOT}/include", *libraries, stdin=source)
        return self.run_tool(
            "./a.out", *arguments, status=status, PINION_PLUGINS="emulator", **settings
        )

    def events(self, phase):
        return [
            e for e in json.loads((self.folder / "a trace.json").read_text()) if e["ph"] == phase
        ]

    def test_nothing_is_said_unasked(self):
        self.assertEqual(self.leaky().stderr, "")

    def test_the_log_shows_calls_and_leaks(self):
        calls = self.leaky(PINION_LOG="calls").stderr
        self.assertRegex(calls, r"piEnqueueMemBufferCopy\(queue=0x\w+, .*size=99, .*\) = -30 in ")
        self.assertRegex(
            self.leaky(PINION_LOG="leaks").stderr,
            r"\Apinion: leaked: 2 x memory object from piMemBufferCreate, such as 0x\w+\n"
            r"pinion: leaked: 1 x queue from piQueueCreate, such as 0x\w+\n\Z",
        )
        tidy = self.run_tool(
            BUILD / "pinion", "info", PINION_PLUGINS="emulator", PINION_LOG="leaks"
        )
        self.assertEqual(tidy.stderr, "")

    def test_each_run_starts_the_trace_anew_and_ends_it_at_exit(self):
        for run in (
            lambda: self.leaky(PINION_TRACE="a trace.json"),
            lambda: self.leaky("a trace.json"),
        ):
            run()
            good, bad = [e for e in self.events("X") if e["name"] == "piEnqueueMemBufferCopy"]
            self.assertIn("99 bytes", bad["args"]["error"])
            [begin], [end] = self.events("b"), self.events("e")
            self.assertEqual((begin["name"], begin["args"]["bytes"]), ("copy", 48))
            self.assertTrue(good["ts"] <= begin["ts"] <= end["ts"] <= bad["ts"])

    def test_a_replay_is_one_command_that_counts_its_nodes(self):
        self.leaky(source=REPLAYING, PINION_TRACE="a trace.json")
        [replay] = self.events("b")
        self.assertEqual(replay["name"], "replay")
        self.assertEqual(replay["args"]["commands"], {"count": 3, "fill": 1})

    def test_plugins_share_one_trace(self):
        if not (BUILD / "libpi_opencl.so").exists():
            self.skipTest("the OpenCL plugin was not built")
        settings = settings_for("opencl")
        settings |= {"PINION_TRACE": "a trace.json", "PINION_PLUGINS": "emulator:opencl"}
        self.run_tool(BUILD / "examples/demo", **settings)
        launches = Counter(e["args"]["device"] for e in self.events("b") if e["name"] == "reduce")
        self.assertEqual(list(launches.values()), [10, 10])
        self.assertEqual(len({e["id"] for e in self.events("e")}), len(self.events("b")))

    def test_a_trace_that_cannot_be_written_is_named(self):
        settings = {"PINION_PLUGINS": "emulator", "PINION_TRACE": "no/trace.json"}
        listing = self.run_tool(BUILD / "pinion", "ls", **settings).stdout
        self.assertIn("cannot open the trace no/trace.json: No such file", listing)
        self.leaky("no/trace.json", status=2)
