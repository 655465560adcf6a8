"""The cache's folder: shared, damaged, full or unusable."""

import os
import signal
import subprocess
import time

from builds import STORE, BuildTest
from tools import BUILD, ROOT

# Writes half of a cache entry.
FAILING_DISK = r"""
    #define _GNU_SOURCE
    #include <errno.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    ssize_t write(int file, const void *bytes, size_t size) {
        if (size < 32 || memcmp((char *)bytes + 8, "pinion-cache", 12) != 0)
            return syscall(SYS_write, file, bytes, size);
        syscall(SYS_write, file, bytes, size / 2);
        if (strcmp(getenv("FATE"), "killed") == 0)
            raise(SIGKILL);
        errno = ENOSPC;
        return -1;
    }"""


class Folder(BuildTest):
    def start(self, *files, **settings):
        settings = self.environment("emulator") | settings
        child = subprocess.Popen(
            [STORE, "emulator", "", *files],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in settings.items()},
            start_new_session=True,
        )
        return self.enterContext(child)

    def test_eight_processes_fill_one_cache(self):
        files = [self.source(i, f"{i}.cl") for i in range(50)]
        orders = [[*range(6 * n, 50), *range(6 * n)] for n in range(8)]
        children = [self.start(*(files[i] for i in order)) for order in orders]
        for child, order in zip(children, orders, strict=True):
            self.assertEqual([int(word) for word in child.communicate()[0].split()], order)
        ninth = self.store(*files)
        self.assertEqual((ninth.values, ninth.hits, ninth.compilers), (list(range(50)), 50, 0))
        self.assertEqual(len(list(self.cache.iterdir())), 50)

    def test_a_stopped_or_killed_builder_holds_up_nobody(self):
        compiler = self.folder / "cc"
        wait = '[ -z "$HANG" ] || { touch "$HANG"; sleep 100; }'
        compiler.write_text(f'#!/bin/sh\n{wait}\nexec "{BUILD}/pinion-cc" "$@"\n')
        compiler.chmod(0o700)
        for value, action in enumerate((signal.SIGSTOP, signal.SIGKILL)):
            child = self.start(self.source(value), PINION_CC=compiler, HANG=f"started-{value}")
            while child.poll() is None and not (self.folder / f"started-{value}").exists():
                time.sleep(0.01)
            self.addCleanup(os.killpg, child.pid, signal.SIGKILL)
            child.send_signal(action)
            self.check(self.store(self.source(value), PINION_CC=compiler), value, 0)

    def test_a_full_disk_or_a_kill_in_the_middle_of_a_write_costs_only_the_entry(self):
        self.run_tool("cc", "-shared", "-fPIC", "-xc", "-", "-o", "disk.so", stdin=FAILING_DISK)
        for value, (fate, status) in enumerate([("full", 0), ("killed", -signal.SIGKILL)]):
            source = self.source(value)
            self.store(source, status=status, LD_PRELOAD="./disk.so", FATE=fate)
            self.assertEqual(len(list(self.cache.glob("*.pinion-*"))), fate == "killed")
            self.check(self.store(source), value, 0)
            self.check(self.store(source), value, 1)

    def test_a_damaged_entry_is_rebuilt(self):
        def flipped(data):
            return data[:99] + bytes([data[99] ^ 1]) + data[100:]

        self.store(self.source(2))
        [other] = self.cache.iterdir()
        self.store(self.source(1))
        [entry] = set(self.cache.iterdir()) - {other}
        whole = entry.read_bytes()
        for damaged in (b"", whole[: len(whole) // 2], flipped(whole), other.read_bytes(), None):
            entry.unlink()
            if damaged is not None:
                entry.write_bytes(damaged)
            self.check(self.store(self.source(1)), 1, 0)
            self.check(self.store(self.source(1)), 1, 1)

    def test_entries_are_private_and_one_that_others_could_write_is_not_run(self):
        self.store(self.source(1))
        [entry] = self.cache.iterdir()
        self.assertEqual(
            (self.cache.stat().st_mode & 0o777, entry.stat().st_mode & 0o777), (0o700, 0o600)
        )
        entry.chmod(0o666)
        self.check(self.store(self.source(1)), 1, 0)

    def test_an_unusable_folder_only_turns_caching_off(self):
        self.cache.write_text("a plain file")
        nowhere = {"PINION_CACHE_DIR": "", "XDG_CACHE_HOME": "", "HOME": ""}
        for settings in ({}, {"PINION_CACHE_DIR": "/proc/pinion"}, nowhere):
            self.check(self.store(self.source(1), **settings), 1, 0)
        self.assertEqual(self.cache.read_text(), "a plain file")
        self.assertEqual(self.usage(**nowhere)["folder"], "")
        self.assertEqual(self.usage(**nowhere | {"HOME": "/h"})["folder"], "/h/.cache/pinion")
        self.assertEqual(self.usage(**nowhere | {"XDG_CACHE_HOME": "/x"})["folder"], "/x/pinion")

    def test_a_hit_needs_neither_to_list_the_folder_nor_to_write(self):
        self.store(self.source(1))
        self.cache.chmod(0o100)
        self.addCleanup(self.cache.chmod, 0o700)
        # Root is held to the mode too, once it has given up its right to pass over it.
        humble = (
            ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
            if os.geteuid() == 0
            else []
        )
        files = (self.source(1), self.source(2, "new.cl"))
        done = self.run_tool(*humble, STORE, "emulator", "", *files, **self.environment("emulator"))
        self.assertEqual(done.stdout, "1\n2\n")
        self.assertRegex(done.stderr, r"(?s)pinion: hit\n.*not stored: .*Permission denied")

    def test_the_least_recently_used_go_first_and_only_the_cache_s_own_files(self):
        files = [self.source(i, f"{i}.cl") for i in range(10, 14)]
        self.store(*files[:3])
        limit = self.usage()["bytes"] * 7 // 6
        (self.cache / "notes.txt").write_text("mine" * limit)
        (self.cache / f"{'0' * 32}.pinion-1-2").write_text("left by a crash")
        for path in self.cache.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 7200))
        self.check(self.store(files[0]), 10, 1)
        self.check(self.store(files[3], PINION_CACHE_SIZE=limit), 13, 0)
        self.assertEqual(len(list(self.cache.iterdir())), 4)
        self.assertLessEqual(self.usage()["bytes"], limit)
        self.assertEqual([self.store(files[i]).hits for i in (0, 2, 3, 1)], [1, 1, 1, 0])
        self.assertIn(
            "PINION_CACHE_SIZE is 'big'",
            self.store(files[0], status=1, PINION_CACHE_SIZE="big").messages,
        )

    def test_the_command_warms_shows_and_clears(self):
        def cache(*arguments, status=0):
            settings = self.environment("emulator") | {
                "PINION_PLUGINS": "emulator",
                "PINION_LOG": "",
            }
            return self.run_tool(BUILD / "pinion", "cache", *arguments, status=status, **settings)

        spirv = BUILD / "test/constants.spv"
        output = cache("warm", "--options", "-DV=4", self.source("V"), spirv).stdout
        self.assertRegex(output, r"emulator:0 +k.cl: built\n.*: built\n.*the cache: 3 entries")
        self.check(self.store("k.cl", options="-DV=4"), 4, 1)
        self.assertIn(
            "undeclared identifier 'V'",
            cache("warm", "k.cl", ROOT / "examples/demo.cl", status=1).stdout,
        )
        self.assertIn("gone.cl", cache("warm", "gone.cl", status=1).stderr)
        (self.cache / "notes.txt").touch()
        self.assertIn(": 0 entries, 0.0 of 1024.0 MiB", cache("clear").stdout)
        self.assertEqual([path.name for path in self.cache.iterdir()], ["notes.txt"])
