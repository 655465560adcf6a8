"""Where DPC++ is installed, and how to select its OpenCL driver."""

import os
from pathlib import Path

PREFIX = Path(os.environ["PINION_DEV_TOOLS"]) / "dpcpp"
INTEL_DRIVER = {
    "OCL_ICD_VENDORS": PREFIX / "etc/OpenCL/vendors",
    "LD_LIBRARY_PATH": PREFIX / "lib",
    # For a processor that it does not know, such as Zen 5, it otherwise makes wrong code.
    "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
}
