"""Building in new processes, on any plugin, and seeing what the cache did."""

import json
from dataclasses import dataclass

from drivers import settings_for
from mocks import ForeignTest
from tools import BUILD

STORE = BUILD / "test/store"


@dataclass
class Run:
    values: list[int]
    hits: int
    compilers: int
    messages: str


class BuildTest(ForeignTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "the cache"

    def environment(self, plugin):
        settings = {"PINION_CACHE_DIR": self.cache, "PINION_LOG": "cache,build"}
        settings |= settings_for("opencl") | self.settings("hip6" if plugin == "hip" else plugin)
        return settings | {"POCL_KERNEL_CACHE": 0, "POCL_CACHE_DIR": self.folder / "pocl"}

    def source(self, value, name="k.cl", prefix=""):
        (self.folder / name).write_text(
            f"{prefix}kernel void store(global int *p) {{ *p = {value}; }}"
        )
        return name

    def store(self, *files, plugin="emulator", options="", status=0, **settings):
        done = self.run_tool(
            STORE, plugin, options, *files, status=status, **self.environment(plugin) | settings
        )
        values = [int(word) for word in done.stdout.split()]
        return Run(
            values, done.stderr.count("pinion: hit\n"), done.stderr.count(" --report "), done.stderr
        )

    def check(self, run, value, hits):
        self.assertEqual((run.values, run.hits), ([value], hits), run.messages)
        if hits:
            self.assertEqual(run.compilers, 0)

    def usage(self, **settings):
        settings = {"PINION_CACHE_DIR": self.cache} | settings
        return json.loads(self.run_tool(BUILD / "pinion", "cache", "--json", **settings).stdout)
