"""hashcat, on hashes that the test makes. It first tests its kernels on a known answer."""

import hashlib
import shlex

from application import ApplicationTest
from manual import commands_in
from sample import QUICK

WORD = "pin7"
# By hashcat's number for each kind of hash.
HASHES = {
    0: hashlib.md5(WORD.encode()).hexdigest(),
    1400: hashlib.sha256(WORD.encode()).hexdigest(),
}
HASHCAT = "hashcat", "--backend-ignore-cuda", "--backend-ignore-hip", "--potfile-disable"


class Hashcat(ApplicationTest):
    def test_it_passes_its_self_test_and_finds_the_word(self):
        if QUICK:
            self.skipTest("its kernels take long to build")
        for kind, digest in HASHES.items():
            with self.subTest(kind):
                # The mask stands for every word of three letters and a digit.
                attack = "--optimized-kernel-enable", "--attack-mode=3", digest, "?l?l?l?d"
                text = self.execute("emulator", *HASHCAT, f"--hash-type={kind}", *attack).stdout
                self.assertIn(f"Device #1: {self.device_name('emulator')},", text)
                self.assertIn("Finished self-test", text)
                self.assertNotIn("self-test failed", text)
                self.assertIn(f"{digest}:{WORD}\n", text)
        [(command, shown)] = [step for step in commands_in("README.md") if "hashcat" in step[0]]
        words = shlex.split(command.partition(" -- ")[2].replace("\\\n", ""))
        self.assertEqual(self.execute("emulator", *words).stdout, shown)
