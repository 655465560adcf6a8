"""pinion exec, with stand-ins for SYCL runtimes and for an OpenCL program."""

import signal
from pathlib import Path

from mocks import plugin_path
from opencl_program import POCL, OpenClProgramTest
from tools import BUILD, ToolTest

# Like DPC++, it opens plugins by fixed names in its own folder.
RUNTIME = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <link.h>
    #include <stdio.h>
    #include <stdlib.h>
    void show(const char *path) {
        if (*path == '$') {
            puts(getenv(path + 1));
            return;
        }
        struct link_map *map = dlopen(path, RTLD_NOW);
        puts(map ? map->l_name : "not found");
    }"""
PROGRAM = "void show(char *); int main(int n, char **words) { while (*++words) show(*words); }"


class Exec(ToolTest):
    def execute(self, *command, device="emulator", **settings):
        return self.run_tool(BUILD / "pinion", "exec", *command, PINION_DEVICE=device, **settings)

    def link_to(self, runtime):
        self.run_tool("cc", "-shared", "-fPIC", "-xc", "-", "-o", runtime, stdin=RUNTIME)
        self.run_tool("cc", "-xc", "-", "-L.", f"-l:{runtime}", "-Wl,-rpath,$ORIGIN", stdin=PROGRAM)

    def test_arguments_streams_status_and_signals_are_the_program_s(self):
        words = "", "[1,2]", "--", "--help", "a b", "ls", "--device="
        script = 'printf "<%s>" "$@"; cat >&2; exit 7'
        for start in ("--", "sh"), ("sh",):
            done = self.execute(*start, "-c", script, "sh", *words, stdin="text", status=7)
            self.assertEqual((done.stdout, done.stderr), ("".join(f"<{w}>" for w in words), "text"))
        self.execute("--", "sh", "-c", "kill $$", status=-signal.SIGTERM)

    def test_an_empty_device_is_the_default(self):
        self.assertEqual(self.execute("--device=", "echo", "--device=").stdout, "--device=\n")

    def test_only_a_gpu_that_cannot_be_used_is_mentioned(self):
        vendors = {path.read_text() for path in Path("/sys/bus/pci/devices").glob("*/vendor")}
        if vendors & {"0x10de\n", "0x1002\n"}:
            self.skipTest("this machine may have a GPU")
        plugins = f"emulator:{plugin_path(self, 'cuda')}:{plugin_path(self, 'hip')}"
        self.assertEqual(self.execute("true", device="", PINION_PLUGINS=plugins).stderr, "")
        done = self.execute("true", device="", PINION_PLUGINS=plugins, PINION_CUDA_DRIVER="gone")
        self.assertRegex(done.stderr, r"is the fallback:\n  cuda: PINION_CUDA_DRIVER cannot .*\n$")

    def test_the_runtime_gets_our_plugin_and_no_other_even_in_a_child(self):
        self.link_to("libsycl.so.7")
        script = f"./a.out /gone/libpi_opencl.so '{BUILD}/libpi_cuda.so'"
        lines = self.execute("--", "sh", "-c", script).stdout.splitlines()
        self.assertEqual(lines, [str(BUILD.resolve() / "libpi_emulator.so"), "not found"])

    def test_a_runtime_that_is_not_supported_is_named(self):
        for runtime in "libsycl.so.6", "libacpp-rt.so":
            self.link_to(runtime)
            self.assertRegex(
                self.execute("--", "./a.out", status=126).stderr, f"{runtime}, .* does not support"
            )

    def test_each_dpcpp_is_given_the_index_that_it_sees_the_device_at(self):
        command = "./a.out", "$ONEAPI_DEVICE_SELECTOR"
        for runtime, index in ("libsycl.so.7", 11), ("libsycl.so.8", 0):
            self.link_to(runtime)
            for device, selected in ("emulator:11", index), ("emulator", "*"):
                done = self.execute(*command, device=device, PINION_EMULATOR_DEVICES=12)
                self.assertEqual(done.stdout, f"opencl:{selected}\n")

    def test_mistakes_are_explained(self):
        self.assertIn(
            "cannot run ./gone: No such file", self.execute("--", "./gone", status=127).stderr
        )
        self.assertIn("no program", self.execute("--", status=1).stderr)
        self.assertIn(
            "emulator:9", self.execute("--device", "emulator:9", "--", "true", status=1).stderr
        )


class ExecOpenCl(OpenClProgramTest):
    def execute(self, *options, **settings):
        return self.run_tool(BUILD / "pinion", "exec", *options, "--", "./platforms", **settings)

    def test_the_program_sees_one_platform_whatever_the_user_has_set(self):
        (self.folder / "pocl.icd").write_text(POCL)
        (self.folder / "tmp").mkdir()
        settings = dict.fromkeys(("OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"), self.folder) | {
            "OCL_ICD_FILENAMES": POCL,
            "PINION_ICD_DEVICE": 7,
            "PINION_EMULATOR_DEVICES": 3,
            "TMPDIR": self.folder / "tmp",
        }
        self.assertIn("Portable", self.run_tool("./platforms", **settings).stdout)
        for device, count in ("emulator", 3), ("emulator:2", 1), ("cpu", 1):
            done = self.execute("--device", device, **settings)
            self.assertEqual(done.stdout, f"Pinion emulator: {count}\n")
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_the_default_is_the_best_device_that_pinion_drives(self):
        self.assertEqual(self.execute(**self.settings("cuda")).stdout, "Pinion CUDA: 1\n")
        another_vendor_s_gpu = self.settings("opencl") | {
            "PINION_OPENCL_DRIVER": BUILD / "test/libopencl_mock.so",
            "PINION_PLUGINS": "emulator:opencl",
        }
        done = self.execute(**another_vendor_s_gpu)
        self.assertEqual(done.stdout, "Pinion emulator: 1\n")
        self.assertRegex(done.stderr, "using emulator:0, .* with --device opencl:0")

    def test_another_vendor_s_driver_comes_with_a_warning(self):
        for options, plugins in (["--device=opencl"], ""), ([], "opencl"):
            done = self.execute(*options, PINION_PLUGINS=plugins, **self.settings("opencl"))
            self.assertEqual(done.stdout, "Portable Computing Language: 1\n")
            self.assertIn("any other gets the system's OpenCL platforms", done.stderr)


class Check(ToolTest):
    # It ignores every error, and launches its kernel three times.
    SOURCE = r"""
        #define CL_TARGET_OPENCL_VERSION 300
        #include <CL/cl.h>
        #include <stdlib.h>
        int main(int count, char **words) {
            const char *source = "kernel void k(global int *x) {\n  x[get_global_id(0)] = 1; }";
            cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, 0, 0, 0);
            cl_device_id device;
            clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, 0);
            cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, 0, 0);
            cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
            clBuildProgram(program, 0, 0, 0, 0, 0);
            cl_kernel kernel = clCreateKernel(program, "k", 0);
            cl_mem x = clCreateBuffer(context, 0, 16, 0, 0);
            clSetKernelArg(kernel, 0, sizeof x, &x);
            for (size_t i = 0, size = atoi(words[1]); i < 3; ++i)
                clEnqueueNDRangeKernel(queue, kernel, 1, 0, &size, 0, 0, 0, 0);
            clFinish(queue);
            return count - 2;
        }"""

    def check(self, *command, **settings):
        return self.run_tool(BUILD / "pinion", "exec", "--check", *command, **settings)

    def test_a_fault_is_shown_once_and_fails_a_program_that_ignores_it(self):
        self.run_tool("cc", "-xc", "-", "-lOpenCL", stdin=self.SOURCE)
        self.assertEqual(self.check("./a.out", "4").stderr, "")
        text = self.check("--", "sh", "-c", "./a.out 6; true", status=1).stderr
        self.assertEqual(text.count("write out of bounds"), 1)
        self.assertRegex(
            text, r"source.cl:2:.*work-item 4\b.*\n +x.get_global_id.*\n  2 work-items"
        )
        self.check("./a.out", "6", "and", "two", status=2)
        self.check("./a.out", "6", PINION_CHECK="barriers")

    def test_the_status_is_otherwise_the_program_s(self):
        self.check("sh", "-c", "exit 7", status=7)
        self.check("sh", "-c", "kill $$", status=128 + signal.SIGTERM)
        self.assertIn("cannot run", self.check("./missing", status=127).stderr)

    def test_a_wrong_name_or_device_is_refused(self):
        self.assertIn("'bound' is not", self.check("true", status=1, PINION_CHECK="bound").stderr)
        done = self.check("--device", "opencl", "true", status=1, OCL_ICD_VENDORS=POCL)
        self.assertIn("only the emulator can check", done.stderr)
