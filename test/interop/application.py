"""What the tests of unmodified OpenCL applications share."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mocks import ForeignTest
from tools import BUILD

TOOLS = Path(os.environ["PINION_DEV_TOOLS"])
SECONDS_FOR_A_RUN = 3600


def in_parallel(function, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


class ApplicationTest(ForeignTest):
    """A `driver` is emulator, or cuda for the CUDA mock."""

    def device_name(self, driver):
        command = BUILD / "pinion", "info", "--json", f"{driver}:0"
        done = self.run_tool(*command, PINION_PLUGINS=driver, **self.settings(driver))
        return json.loads(done.stdout)["name"]

    def execute(self, driver, *command, **settings):
        """Applications leave their objects to the end of the process, and keep files at home."""
        pinion = BUILD / "pinion", "exec", "--device", f"{driver}:0", "--"
        home = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"), self.folder)
        settings = (
            self.settings(driver)
            | home
            | {"MOCK_FORGIVES_LEAKS": 1, "LC_ALL": "C.UTF-8"}
            | settings
        )
        return self.run_tool("timeout", SECONDS_FOR_A_RUN, *pinion, *command, **settings)
