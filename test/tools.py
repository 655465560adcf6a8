"""What the Python tests share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["PINION_BUILD"])


class ToolTest(unittest.TestCase):
    """Each test has a folder of its own, with an awkward name."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="pinion café ")))

    def run_tool(self, *command, status=0, stdin=None, **environment):
        """With a `status` of None, any will do."""
        done = subprocess.run(
            [str(word) for word in command],
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            cwd=self.folder,
            env=os.environ
            | {"PINION_CACHE_DIR": str(self.folder / "cache"), "XDG_CONFIG_HOME": str(self.folder)}
            | {name: str(value) for name, value in environment.items()},
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout[-4000:] + done.stderr[-4000:])
        return done
