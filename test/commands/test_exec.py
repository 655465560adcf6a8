"""pinion exec, with stand-ins for SYCL runtimes."""

import signal

from tools import BUILD, ToolTest

# Like DPC++, it opens plugins by fixed names in its own folder.
RUNTIME = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <link.h>
    #include <stdio.h>
    void show(const char *path) {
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

    def test_the_runtime_gets_our_plugin_and_no_other_even_in_a_child(self):
        self.link_to("libsycl.so.7")
        script = f"./a.out /gone/libpi_opencl.so '{BUILD}/libpi_cuda.so'"
        lines = self.execute("--", "sh", "-c", script).stdout.splitlines()
        self.assertEqual(lines, [str(BUILD.resolve() / "libpi_emulator.so"), "not found"])

    def test_a_runtime_that_does_not_speak_pi_is_named(self):
        for runtime in "libsycl.so.8", "libsycl.so.6", "libacpp-rt.so":
            self.link_to(runtime)
            self.assertRegex(
                self.execute("--", "./a.out", status=126).stderr, f"{runtime}, .* does not speak PI"
            )

    def test_mistakes_are_explained(self):
        self.assertIn(
            "cannot run ./gone: No such file", self.execute("--", "./gone", status=127).stderr
        )
        self.assertIn("no program", self.execute("--", status=1).stderr)
        self.assertIn(
            "emulator:9", self.execute("--device", "emulator:9", "--", "true", status=1).stderr
        )
