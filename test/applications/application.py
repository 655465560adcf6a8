"""Running an example on any plugin."""

from drivers import plugin_for
from mocks import ForeignTest
from tools import BUILD


class ApplicationTest(ForeignTest):
    def example(self, name):
        path = BUILD / "examples" / name
        return path if path.exists() else self.skipTest("the examples need libpng")

    def on(self, backend):
        """The settings for the emulator, for OpenCL, or for a mock with the emulator behind it."""
        plugin = plugin_for(backend)
        plugins = plugin if plugin in ("emulator", "opencl") else f"emulator:{plugin}"
        return self.settings(backend) | {"PINION_PLUGINS": plugins}
