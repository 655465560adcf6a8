"""The pinion command, the demo, and what the libraries show to the outside."""

import json
import os

from tools import BUILD, ROOT, ToolTest


class List(ToolTest):
    def plugins(self, **environment):
        listing = self.run_tool(BUILD / "pinion", "ls", "--json", **environment)
        self.assertEqual(listing.stderr, "")
        return json.loads(listing.stdout)["plugins"]

    def test_shows_devices_and_verdicts(self):
        names = 'emulator:./no "such" plugin.so'
        emulator, missing = self.plugins(PINION_PLUGINS=names, PINION_EMULATOR_DEVICES=2)
        self.assertEqual([d["id"] for d in emulator["devices"]], ["emulator:0", "emulator:1"])
        self.assertEqual((emulator["verdict"], emulator["reason"]), ("loaded", ""))
        self.assertEqual((missing["name"], missing["verdict"]), ('no "such" plugin', "not-found"))
        text = self.run_tool(BUILD / "pinion", "ls", PINION_PLUGINS=names).stdout
        self.assertRegex(text, r"emulator:0 +cpu +Pinion emulator.*\n.*not loaded: .*No such file")

    def test_says_why_a_plugin_has_no_device(self):
        settings = {"PINION_PLUGINS": "emulator", "PINION_EMULATOR_THREADS": "many"}
        text = self.run_tool(BUILD / "pinion", "ls", **settings).stdout
        self.assertIn("no device: PINION_EMULATOR_THREADS is 'many'", text)

    def test_says_what_is_wrong_with_the_opencl_loader(self):
        if not (BUILD / "libpi_opencl.so").exists():
            self.skipTest("the OpenCL plugin was not built")
        for driver, reason in (
            ("libnone.so", "cannot be opened: libnone.so"),
            ("libm.so.6", "lacks"),
        ):
            [opencl] = self.plugins(PINION_PLUGINS="opencl", PINION_OPENCL_DRIVER=driver)
            self.assertIn(reason, opencl["reason"])

    def test_the_pool_follows_the_affinity(self):
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        [emulator] = self.plugins(PINION_PLUGINS="emulator")
        self.assertEqual(emulator["devices"][0]["compute_units"], 1)

    def test_logs_verdicts_when_asked(self):
        listing = self.run_tool(BUILD / "pinion", "ls", PINION_PLUGINS="gone", PINION_LOG="loader")
        self.assertRegex(listing.stderr, r"pinion: .*libpi_gone.so: No such file")


class Programs(ToolTest):
    def test_the_demo_is_right(self):
        table = self.run_tool(BUILD / "examples/demo", PINION_PLUGINS="emulator").stdout
        self.assertEqual(table.count(" right "), 3)


class Interface(ToolTest):
    def test_a_plugin_links_no_vendor_library(self):
        for plugin in BUILD.glob("libpi_*.so"):
            self.assertNotRegex(self.run_tool("readelf", "-d", plugin).stdout, "LLVM|OpenCL|fmt")

    def test_each_header_compiles_alone(self):
        for header in (ROOT / "include/pinion").glob("*.h"):
            for language in ("-xc", "-std=c11"), ("-xc++", "-std=c++11"):
                strict = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
                self.run_tool("cc", *language, *strict, header)
