"""The sample of the slow tests that `./dev interop --quick` runs. Each commit draws another."""

import os
import random
import subprocess

from tools import ROOT

QUICK = "PINION_QUICK" in os.environ


def seed():
    """PINION_SAMPLE, or else the commit. A tree that is no checkout always draws the same."""
    command = "git", "-C", ROOT, "rev-parse", "HEAD"
    return os.environ.get("PINION_SAMPLE") or (
        subprocess.check_output(command, text=True)[:12] if (ROOT / ".git").exists() else "1"
    )


def sample(what, items, count, among=None):
    """All the items, but in a quick run `count` of them, or of those that it may draw `among`."""
    if not QUICK:
        return list(items)
    items = among or items
    print(f"# {what}: {count} of {len(items)}; PINION_SAMPLE={seed()} draws them again", flush=True)
    return random.Random(f"{seed()} {what}").sample(items, count)
