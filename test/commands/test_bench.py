"""What the applications' benchmark relies on, to give each driver an idle machine."""

import os
import runpy

from tools import ROOT, ToolTest

Driver = runpy.run_path(str(ROOT / "bench/applications/drivers.py"))["Driver"]


class Runs(ToolTest):
    def test_a_program_that_is_cut_short_has_ended_when_the_run_returns(self):
        driver = Driver("none", "", self.folder)
        log = driver.run("sh", "-c", "sleep 0.1; echo $$; exec sleep 20", until=r"^\d+$")
        with self.assertRaises(ProcessLookupError):
            os.kill(int(log), 0)
