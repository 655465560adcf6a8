"""clinfo, which asks every question that OpenCL has, under each kind of loader."""

import re
import shutil

from application import TOOLS, ApplicationTest
from dpcpp import INTEL_DRIVER
from sample import QUICK
from tools import BUILD

POCL = "libpocl.so.2"


def platforms_in(listing):
    return re.findall(r"^Platform #\d+: (.*)", listing, re.M)


class Clinfo(ApplicationTest):
    def test_every_query_is_answered(self):
        for driver in "emulator", "cuda":
            text = self.execute(driver, "clinfo").stdout
            self.assertRegex(text, r"Number of platforms +1\n")
            self.assertRegex(text, f"Device Name +{re.escape(self.device_name(driver))}\n")
            self.assertRegex(text, r"Device Version +OpenCL 3\.0 ")
            self.assertRegex(text, r"Preferred work group size multiple \(kernel\) +\d+\n")
            self.assertRegex(
                text, r"clCreateContextFromType\(NULL, CL_DEVICE_TYPE_DEFAULT\) +Success"
            )
            self.assertNotRegex(text, r"<.*(error|size mismatch).*>")

    def test_khronos_s_loader_finds_pinion_alone(self):
        if QUICK:
            self.skipTest("that loader comes with dpnp, a large download")
        others = {"OCL_ICD_FILENAMES": POCL, "OCL_ICD_VENDORS": "/etc/OpenCL/vendors"}
        loader = {"LD_LIBRARY_PATH": TOOLS / "dpnp/lib", "OCL_ICD_ENABLE_TRACE": 1}
        done = self.execute("emulator", "clinfo", "--list", **others, **loader)
        self.assertIn("KHR ICD trace", done.stderr)
        self.assertEqual(platforms_in(done.stdout), ["Pinion emulator"])

    def test_three_vendors_build_a_kernel_in_one_process(self):
        vendors = shutil.copytree(INTEL_DRIVER["OCL_ICD_VENDORS"], self.folder / "vendors")
        (vendors / "pocl.icd").write_text(POCL)
        self.run_tool(BUILD / "pinion", "icd", "install", "--folder", vendors)
        settings = INTEL_DRIVER | self.settings("cuda") | {"OCL_ICD_VENDORS": vendors}
        done = self.run_tool("clinfo", POCL_CACHE_DIR=self.folder, **settings)
        self.assertLessEqual(
            {"Pinion emulator", "Pinion CUDA", "Portable Computing Language", "Intel(R) OpenCL"},
            set(re.findall(r"Platform Name +(.*)", done.stdout)),
        )
        # clinfo has this from a kernel that it builds on each device.
        multiples = re.findall(r"Preferred work group size multiple \(kernel\) +\d+\n", done.stdout)
        self.assertEqual(len(multiples), done.stdout.count("Device Vendor ID"))
        self.assertNotIn("pinion", done.stderr)
