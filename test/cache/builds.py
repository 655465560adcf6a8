"""Building in new processes, on any plugin, and seeing what the cache did."""

import json
from dataclasses import dataclass

from mocks import ForeignTest
from tools import BUILD

STORE = BUILD / "test/store"
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_KERNEL_CACHE": 0}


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
        if not (BUILD / f"libpi_{plugin}.so").exists():
            self.skipTest(f"the {plugin} plugin was not built")
        if plugin in ("cuda", "hip"):
            settings |= self.settings("cuda" if plugin == "cuda" else "hip6")
        return settings | POCL | {"POCL_CACHE_DIR": self.folder / "pocl"}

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
