"""Running an example on any plugin."""

from mocks import ForeignTest, vendor_of
from tools import BUILD


class ApplicationTest(ForeignTest):
    def example(self, name):
        path = BUILD / "examples" / name
        return path if path.exists() else self.skipTest("the examples need libpng")

    def on(self, backend):
        """The settings for the emulator, for OpenCL, or for a mock with the emulator behind it."""
        plugin = backend if backend in ("emulator", "opencl") else vendor_of(backend)
        if not (BUILD / f"libpi_{plugin}.so").exists():
            self.skipTest(f"the {plugin} plugin was not built")
        if plugin in ("emulator", "opencl"):
            return {
                "PINION_PLUGINS": plugin,
                "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
                "POCL_CACHE_DIR": BUILD / "pocl-cache",
            }
        return self.settings(backend) | {"PINION_PLUGINS": f"emulator:{plugin}"}
