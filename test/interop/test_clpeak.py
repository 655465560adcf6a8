"""clpeak, which checks no result, and goes on to its next measurement when a call fails."""

from xml.etree import ElementTree

from application import ApplicationTest
from sample import QUICK


class Clpeak(ApplicationTest):
    def test_every_measurement_has_a_figure(self):
        parts = "--kernel-latency" if QUICK else "--all-tests"
        done = self.execute("emulator", "clpeak", parts, "--xml-file", "peak.xml")
        self.assertEqual(done.stderr, "")
        self.assertNotIn("skipped", done.stdout.lower())
        [device] = ElementTree.parse(self.folder / "peak.xml").iter("device")
        self.assertEqual(device.get("name"), self.device_name("emulator"))
        figures = [float(element.text) for element in device.iter() if len(element) == 0]
        self.assertGreaterEqual(len(figures), 1 if QUICK else 35)
        self.assertGreater(min(figures), 0)
