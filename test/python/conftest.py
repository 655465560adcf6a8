"""Each test that takes `device` runs on the emulator, on PoCL and on both vendors' mocks."""

import gc
import os
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ["PINION_BUILD"])
MOCKS = BUILD / "test/mock/gpu"
sys.path.insert(0, str(BUILD / "python"))
os.environ |= {
    "PYTHONPATH": sys.path[0],
    "XDG_CONFIG_HOME": str(BUILD / "test"),
    "PINION_CACHE_DIR": str(BUILD / "test/cache"),
    "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
    "POCL_CACHE_DIR": str(BUILD / "pocl-cache"),
}
if MOCKS.exists():  # the pack for a GPU machine has none
    os.environ |= {
        "PINION_CUDA_DRIVER": str(MOCKS / "libcuda_mock.so"),
        "PINION_HIP_DRIVER": str(MOCKS / "libhip7_mock.so"),
        "PINION_EMBED_IR": "1",
    }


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
