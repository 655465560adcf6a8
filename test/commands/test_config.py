"""The settings file, as people really save it, through `pinion config` and `pinion info`."""

import json
import tomllib

from tools import BUILD, ToolTest

CLEAN = """version = 1
# réglages
[defaults]
headroom_mib = 100
micro_nap = 5

[device.pinion-emu-00001]
headroom_mib = 200
build_options = '-I "C:\\a b" -DCAFÉ'
[lists]
export = "+1,*"
"""
EMULATOR = {"PINION_PLUGINS": "emulator", "PINION_EMULATOR_DEVICES": 2}


class Config(ToolTest):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "pinion/config.toml"

    def pinion(self, *arguments, status=0, **settings):
        return self.run_tool(BUILD / "pinion", *arguments, status=status, **EMULATOR | settings)

    def read(self, text, status=0):
        """Gives each device's values, and the problems."""
        data = text.encode() if isinstance(text, str) else text
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_bytes(data)
        self.shown = json.loads(self.pinion("config", "--json", status=status).stdout)
        self.assertEqual(self.path.read_bytes(), data)
        values = [
            {name: setting["value"] for name, setting in device["settings"].items()}
            for device in self.shown["devices"]
        ]
        return values, "\n".join(self.shown["problems"])

    def test_each_value_has_its_source(self):
        (first, second), _ = self.read(CLEAN)
        self.assertEqual((first["headroom_mib"], second["headroom_mib"]), (100, 200))
        self.assertEqual(second["build_options"], '-I "C:\\a b" -DCAFÉ')
        settings = self.shown["devices"][1]["settings"]
        sources = [settings[name]["source"] for name in ("headroom_mib", "micro_nap", "disabled")]
        self.assertEqual(sources, [f"{self.path}:8", f"{self.path}:5", "default"])
        self.assertEqual(self.shown["lists"]["export"]["value"], "+1,*")

    def test_what_is_shown_is_a_file_that_means_the_same(self):
        expected = self.read(CLEAN + '"a \\"list\\"" = "0"')
        text = self.pinion("config").stdout
        self.assertEqual(list(tomllib.loads(text)["lists"]), ['a "list"', "export"])
        self.assertEqual(self.read(text), expected)

    def test_the_ways_that_people_save_it(self):
        expected = self.read(CLEAN)
        for text in [
            CLEAN.replace("\n", "\r\n"),
            "\ufeff" + CLEAN,
            "\ufeff" + CLEAN.replace("\n", " \t\r\n").rstrip(),
            CLEAN.replace(" = ", "\t=\t").replace("\n", "\n  "),
            CLEAN.replace("version = 1", "").replace("= 100", "= 100.0"),
            CLEAN.replace("pinion-emu-00001", '"pinion-emu-00001"'),
        ]:
            self.assertEqual(self.read(text), expected, text)

    def test_a_bad_field_is_named_with_its_line_and_costs_only_itself(self):
        expected, _ = self.read(CLEAN.replace("micro_nap = 5", ""))
        for line, cause in [
            ("micro_nap = -1", "micro_nap is -1, but must be a whole number from 0 to 1000000"),
            ("micro_nap = 4294967301", "micro_nap is 4294967301"),
            ("micro_nap = 2.5", "micro_nap is 2.5"),
            ("micro_nap = true", "micro_nap is true"),
            ('micro_nap = "5"', 'micro_nap is "5"'),
            ("disabled = 1", "must be true or false"),
            ("build_options = 3", "text in quotes"),
            ("micronap = 5", '"micronap" is no setting; there are disabled, '),
            ("micro_nap = 5us", '"micro_nap = 5us" is ignored'),
            ("micro_nap: 5", '"micro_nap: 5" is ignored'),
            ("micro_nap =", '"micro_nap =" is ignored'),
            ("disabled = True", '"disabled = True" is ignored'),
            ("build_options = “-w”", "build_options = "),
            ('build_options = "-w', "build_options = "),
            ("headroom_mib = 7", "redefine"),
            ("micro_nap = 5 # 5 \udcb5s", "invalid utf-8"),
        ]:
            for ending in "\n", "\r\n":
                text = CLEAN.replace("micro_nap = 5", line).replace("\n", ending)
                values, problems = self.read(text.encode(errors="surrogateescape"), status=1)
                self.assertEqual(values, expected, problems)
                self.assertRegex(problems, r"\A.*config.toml:5: .*\Z")
                self.assertIn(cause, problems)

    def test_keys_under_a_bad_header_go_to_no_other_table(self):
        for header in "[device.emulator:1]", "[defaults]", "[devices.pinion-emu-00001]":
            values, problems = self.read(
                CLEAN.replace("[device.pinion-emu-00001]", header), status=1
            )
            self.assertEqual([device["headroom_mib"] for device in values], [100, 100])
            self.assertRegex(problems, r"\A.*config.toml:7: .*\Z")

    def test_a_file_that_cannot_be_used_says_why(self):
        defaults, _ = self.read("")
        for text, cause in [
            (CLEAN.encode("utf-16"), "save it again as UTF-8"),
            (CLEAN.replace("version = 1", "version = 2"), "version is 2"),
            (CLEAN + "#" * (1 << 20), "over the limit of 1048576"),
            ("not TOML\n" * 100000, "too far from TOML"),
            ("a = " + "[" * 100000, "is ignored"),
            ("headroom_mib = 5", "is not under [defaults]"),
        ]:
            values, problems = self.read(text, status=1)
            self.assertEqual(values, defaults)
            self.assertIn(cause, problems)
        for path, cause in ("gone.toml", "No such file"), (self.folder, "Is a directory"):
            self.assertIn(cause, self.pinion("config", status=1, PINION_CONFIG=path).stderr)

    def test_the_first_file_is_all_comments_and_is_never_written_again(self):
        self.assertIn("does not exist", self.pinion("config").stdout)
        self.pinion("config", "--init")
        text = self.path.read_text()
        self.assertEqual(self.read(text), self.read(""))
        values, _ = self.read(text.replace("# event_limit = 128", "event_limit = 3"))
        self.assertEqual(values[1]["event_limit"], 3)
        self.assertIn("File exists", self.pinion("config", "--init", status=1).stderr)
        self.assertIn("\nevent_limit = 3", self.path.read_text())

    def test_info_shows_the_device_that_would_be_used(self):
        self.read("[device.pinion-emu-00000]\ndisabled = true\n[defaults]\nheadroom_mib = 2")
        info = json.loads(self.pinion("info", "--json", PINION_EMULATOR_MEMORY="8M").stdout)
        self.assertEqual((info["id"], info["available_memory"]), ("emulator:1", 6 << 20))
        self.assertIn(f"disabled by {self.path}:2", info["fallback_reason"])
        self.assertRegex(self.pinion("info", "1").stdout, r"headroom memory +2.0 MiB")
        self.assertIn("disabled", self.pinion("info", status=1, PINION_DEVICE="emulator:0").stderr)
