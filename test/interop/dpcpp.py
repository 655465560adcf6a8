"""Where DPC++ 2024.2 and 2025.3 are installed, and how to select the former's OpenCL driver."""

import os
from pathlib import Path

PREFIX = Path(os.environ["PINION_DEV_TOOLS"]) / "dpcpp"
PREFIX_2025 = PREFIX.with_name("dpcpp2025")
INTEL_DRIVER = {
    "OCL_ICD_VENDORS": PREFIX / "etc/OpenCL/vendors",
    "LD_LIBRARY_PATH": PREFIX / "lib",
    # For a processor that it does not know, such as Zen 5, it otherwise makes wrong code.
    "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
}
