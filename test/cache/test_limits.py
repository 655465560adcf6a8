"""Building under a process's resource limits."""

from builds import STORE, BuildTest


class Limits(BuildTest):
    def store_under(self, limit, *files, status=0, **settings):
        settings = self.environment("emulator") | {"PINION_LOG": ""} | settings
        return self.run_tool(
            "prlimit", "--core=0", limit, STORE, "emulator", "", *files, status=status, **settings
        )

    def test_any_number_of_programs_fit_under_a_small_limit_of_descriptors(self):
        done = self.store_under("--nofile=16", *[self.source(7)] * 300)
        self.assertEqual(done.stdout.split(), ["7"] * 300)

    def test_the_limit_that_stops_the_compiler_is_named(self):
        spinning = self.folder / "spinning"
        spinning.write_text("#!/bin/sh\nkill -s XCPU $$")
        spinning.chmod(0o700)
        for limit, message, settings in [
            ("--nofile=6", r"RLIMIT_NOFILE \(ulimit -n\) is 6 files", {}),
            ("--fsize=1000", r"RLIMIT_FSIZE \(ulimit -f\) is 1000 bytes", {}),
            ("--fsize=10", r"RLIMIT_FSIZE \(ulimit -f\) is 10 bytes", {}),
            ("--cpu=500", r"RLIMIT_CPU \(ulimit -t\) is 500 s", {"PINION_CC": spinning}),
        ]:
            with self.subTest(limit):
                errors = self.store_under(limit, self.source(1), status=1, **settings).stderr
                self.assertRegex(errors, message)

    def test_a_lack_of_address_space_is_not_blamed_on_the_installation(self):
        if "libasan" in self.run_tool("ldd", STORE).stdout:
            self.skipTest("AddressSanitizer needs terabytes of address space")
        errors = self.store_under(f"--as={100 << 20}", self.source(1), status=1).stderr
        self.assertIn("ran out of memory; RLIMIT_AS (ulimit -v) is 104857600 bytes", errors)
        self.assertNotIn("install", errors)
