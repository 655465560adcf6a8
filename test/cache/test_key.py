"""Whatever could change a build's result is a miss, and nothing else is."""

import os
import shutil

from builds import BuildTest
from tools import BUILD


class Key(BuildTest):
    def test_every_plugin_builds_once_for_each_code_and_options(self):
        for plugin in ("emulator", "opencl", "cuda", "hip"):
            with self.subTest(plugin):
                for hits in (0, 1):
                    self.check(
                        self.store(self.source("V"), plugin=plugin, options="-DV=1"), 1, hits
                    )
                    self.check(
                        self.store(self.source("V"), plugin=plugin, options="-DV=2"), 2, hits
                    )
                    self.check(
                        self.store(self.source("-V"), plugin=plugin, options="-DV=2"), -2, hits
                    )

    def test_a_header_counts_by_its_contents_and_by_what_could_hide_it(self):
        for folder in ("first", "second"):
            (self.folder / folder).mkdir()
        header = self.folder / "second/v.h"
        header.write_text("#define V 1\n")
        name = self.source("V", prefix="#include <v.h>\n")

        def store(**keywords):
            return self.store(name, options="-I first -I absent -I second", **keywords)

        self.check(store(), 1, 0)
        self.check(store(), 1, 1)
        before = header.stat()
        header.write_text("#define V 2\n")
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.check(store(), 2, 0)
        header.touch()
        self.check(store(), 2, 1)
        for value, folder in (3, "absent"), (4, "first"):
            (self.folder / folder).mkdir(exist_ok=True)
            (self.folder / folder / "v.h").write_text(f"#define V {value}\n")
            self.check(store(), value, 0)
        for path in list(self.folder.glob("*/v.h")):
            path.unlink()
        self.assertIn("'v.h' file not found", store(status=1).messages)

    def test_an_opencl_driver_s_headers_are_found_in_the_text(self):
        name = self.source("V", prefix='#inc\\\nlude "v.h"\n')
        for value, hits in (1, 0), (1, 1), (2, 0):
            (self.folder / "v.h").write_text(f"#define V {value}\n")
            self.check(self.store(name, plugin="opencl", options="-I ."), value, hits)

    def test_a_driver_s_own_cache_is_told_when_a_header_changes(self):
        name = self.source("__PINION_HEADERS__", prefix='#include "v.h"\n')
        values = set()
        for index, options in enumerate(("", "", "-pinion-no-cache")):
            (self.folder / "v.h").write_text(f"// {index}")
            values.update(self.store(name, plugin="opencl", options=options).values)
        self.assertEqual(len(values), 3)

    def test_a_driver_s_build_goes_without_where_the_text_does_not_show_the_header(self):
        (self.folder / "v.h").write_text("#define V 1\n")
        name = self.source("V", prefix='#define NAME "v.h"\n#include NAME\n')
        self.check(self.store(name, plugin="opencl"), 1, 0)
        self.assertEqual(self.usage()["entries"], 0)

    def test_code_that_reads_the_clock_and_builds_that_ask_go_without(self):
        self.check(self.store(self.source("sizeof __TIME__")), 9, 0)
        for plugin in ("emulator", "opencl"):
            self.check(
                self.store(self.source(1), plugin=plugin, options="-w -pinion-no-cache"), 1, 0
            )
        self.check(self.store(self.source(1), PINION_CACHE_SIZE=0), 1, 0)
        self.assertFalse(self.cache.exists())

    def test_another_compiler_is_a_miss(self):
        compiler = shutil.copy(BUILD / "pinion-cc", self.folder)
        for hits in (0, 1):
            self.check(self.store(self.source(1), PINION_CC=compiler), 1, hits)
        os.utime(compiler, (0, 0))
        self.check(self.store(self.source(1), PINION_CC=compiler), 1, 0)

    def test_a_translator_that_comes_earlier_on_the_path_is_a_miss(self):
        files = ",".join(
            str(BUILD / f"test/{name}.spv")
            for name in ("needs_helpers", "helper_one", "helper_two")
        )
        alone = {"PINION_CC": shutil.copy(BUILD / "pinion-cc", self.folder)}  # with no toolchain/
        self.check(self.store(files, **alone), 12, 0)
        alone["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        self.check(self.store(files, **alone), 12, 4)
        (self.folder / "llvm-spirv-19").symlink_to(shutil.which("false"))
        self.assertIn("llvm-spirv-19 cannot read", self.store(files, status=1, **alone).messages)

    def test_another_driver_or_architecture_is_a_miss(self):
        for version, hits in (12000, 0), (12000, 1), (12010, 0), (1230, 0), (12030, 0):
            self.check(
                self.store(self.source(1), plugin="cuda", MOCK_CUDA_VERSION=version), 1, hits
            )
        for mock in ("hip6", "hip7"):
            self.check(self.store(self.source(1), plugin="hip", **self.settings(mock)), 1, 0)

    def test_the_order_in_which_images_are_registered_makes_no_difference(self):
        files = [
            str(BUILD / f"test/{name}.spv")
            for name in ("needs_helpers", "helper_one", "helper_two")
        ]
        self.check(self.store(",".join(files)), 12, 0)
        self.check(self.store(",".join(reversed(files))), 12, 4)
