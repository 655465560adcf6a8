"""Each test that takes `device` runs on the emulator, on PoCL and on both vendors' mocks."""

import gc
import os
import sys

import pytest
from drivers import MOCKS, settings_for
from tools import BUILD

sys.path.insert(0, str(BUILD / "python"))
os.environ |= {
    "PYTHONPATH": sys.path[0],
    "XDG_CONFIG_HOME": str(BUILD / "test"),
    "PINION_CACHE_DIR": str(BUILD / "test/cache"),
    **settings_for("opencl"),
}
if MOCKS.exists():  # the pack for a GPU machine has none
    os.environ |= settings_for("cuda") | settings_for("hip7")


@pytest.fixture(params=["emulator", "opencl", "cuda", "hip"])
def device(request, monkeypatch):
    import pinion

    if not (BUILD / f"libpi_{request.param}.so").exists():
        pytest.skip(f"the {request.param} plugin was not built")
    monkeypatch.setenv("PINION_PLUGINS", request.param)
    with pinion.open(request.param, profile=True) as opened:
        yield opened


def pytest_unconfigure():
    """A mock fails the process if anything of its own is left at exit."""
    gc.collect()
