"""The settings that give a plugin its driver in the Python tests: PoCL, or one of the GPU mocks."""

from tools import BUILD

MOCKS = BUILD / "test/mock/gpu"
# The HIP mocks run the IR that this has the compiler leave in a code object.
CODE_FOR_MOCKS = {"PINION_EMBED_IR": "1"}


def plugin_for(driver):
    """`driver` is emulator, opencl, or the name of a mock, such as cuda_minimal or hip6."""
    return next(name for name in ("emulator", "opencl", "cuda", "hip") if driver.startswith(name))


def library_of(mock):
    return MOCKS / f"lib{mock}_mock.so"


def settings_for(driver):
    plugin = plugin_for(driver)
    if plugin == "emulator":
        return {}
    if plugin == "opencl":
        return {
            "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
            "POCL_CACHE_DIR": str(BUILD / "pocl-cache"),
        }
    return {f"PINION_{plugin.upper()}_DRIVER": str(library_of(driver))} | CODE_FOR_MOCKS
