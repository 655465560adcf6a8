"""Runs one of piglit's OpenCL program tests, in the format of its cl-program-tester."""

import re
import shlex
from typing import NamedTuple

import numpy as np

import pinion

DTYPES = dict(
    zip(
        [
            "char",
            "uchar",
            "short",
            "ushort",
            "int",
            "uint",
            "long",
            "ulong",
            "half",
            "float",
            "double",
        ],
        map(np.dtype, "bBhHiIqQefd"),
        strict=True,
    )
)


class Mismatch(NamedTuple):
    """One value of a test's output that is not what the test expects."""

    inputs: tuple[float, ...]  # of each input, the value in the same place, or its only one
    got: float
    wanted: float


def read_sections(path):
    """The [config] and then each [test], as lists of keys and values."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        text = re.search(r"/\*!(.*?)!\*/", text, re.DOTALL)[1]
    sections = []
    # Some files have a backslash too many, on the last line of a list.
    text = re.sub(r"\\[ \t]*\n(?!\s*(\[|\w+:))", " ", re.sub("#.*", "", text))
    for line in text.replace("\\", "").splitlines():
        if line.strip().startswith("["):
            sections.append([])
        elif ":" in line:
            sections[-1].append(tuple(part.strip() for part in line.split(":", 1)))
    return sections


def numbers(words, dtype):
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return np.array(
                [float.fromhex(w) if "x" in w.lower() else float(w) for w in words], dtype
            )
    whole = [int(word, 8 if re.fullmatch(r"-?0\d+", word) else 0) % 2**64 for word in words]
    return np.array(whole, np.uint64).astype(dtype)


class Argument:
    """One arg_in or arg_out line. `values` has a row for each element, and is None for NULL."""

    def __init__(self, line):
        index, *words = line.split()
        self.index = int(index)
        self.kind = words.pop(0) if words[0] in ("buffer", "image", "sampler") else "value"
        self.settings, self.values = {}, None
        if self.kind in ("image", "sampler"):
            start = words.index("image_type") if self.kind == "image" else 0
            self.settings = dict(zip(words[start::2], words[start + 1 :: 2], strict=False))
            words = words[:start]
        if self.kind == "sampler":
            return
        name, lanes, count = re.fullmatch(r"([a-z]+)(\d*)(?:\[(\d+)\])?", words.pop(0)).groups()
        self.dtype, self.lanes, self.count = DTYPES[name], int(lanes or 1), int(count or 1)
        self.stored_lanes = 4 if self.lanes == 3 else self.lanes
        if self.kind == "image":
            self.count = int(self.settings["image_height"]) * int(self.settings["image_width"])
        tolerance = re.search(r"tolerance (\S+)( ulp)?", " ".join(line.split()))
        self.tolerance, self.in_ulps = (
            (float(tolerance[1]), tolerance[2]) if tolerance else (0, None)
        )
        words = words[: words.index("tolerance")] if "tolerance" in words else words
        if words != ["NULL"]:
            given = numbers([word for word in words if word != "repeat"], self.dtype)
            self.values = np.resize(given, (self.count, self.lanes))

    def padded(self):
        memory = np.zeros((self.count, self.stored_lanes), self.dtype)
        if self.values is not None:
            memory[:, : self.lanes] = self.values
        return memory

    def for_kernel(self, device, parameter, is_input):
        if self.kind == "sampler":
            return device.sampler(
                normalized=self.settings["normalized_coords"] == "1",
                addressing=self.settings["addressing_mode"].lower(),
                linear=self.settings["filter_mode"] == "LINEAR",
            )
        # An output starts as anything but what is expected of it.
        memory = (
            self.padded() if is_input else (self.padded().view(np.uint8) ^ 0x55).view(self.dtype)
        )
        if self.kind == "image":
            return device.image(memory.reshape(int(self.settings["image_height"]), -1, self.lanes))
        if parameter.kind == "local":
            return pinion.Local(memory.nbytes)
        # The tests do not always give the type that the kernel declares.
        declared = DTYPES.get(parameter.type_name.rstrip("0123456789*"))
        memory = memory.ravel() if declared is None else np.frombuffer(memory.tobytes(), declared)
        if self.kind == "buffer":  # with room for the tests that run past the end of theirs
            return device.array(np.concatenate([memory, np.zeros(1024, memory.dtype)]))
        return (
            memory if declared is None else memory[0] if self.lanes == 1 else memory[: self.lanes]
        )

    def value_at(self, place):
        return self.values[place[0] % self.count, place[1] % self.lanes].item()

    def mismatches(self, result, inputs):
        got = np.frombuffer(result.numpy().tobytes(), self.dtype, self.count * self.stored_lanes)
        got, wanted = got.reshape(self.count, -1)[:, : self.lanes], self.values
        is_right = got == wanted
        with np.errstate(all="ignore"):
            if self.dtype.kind == "f":
                allowed = self.tolerance * (np.spacing(np.abs(wanted)) if self.in_ulps else 1)
                is_right |= np.isnan(got) & np.isnan(wanted) | (np.abs(got - wanted) <= allowed)
            else:
                is_right |= np.maximum(got, wanted) - np.minimum(got, wanted) <= self.tolerance
        return [
            Mismatch(tuple(one.value_at(at) for one in inputs), got[at].item(), wanted[at].item())
            for at in zip(*np.nonzero(~is_right), strict=True)
        ]


def run_test(device, program, config, lines):
    settings = {"dimensions": "1", "global_size": "1"} | config | dict(lines)

    def sizes(key):
        given = [int(word) for word in settings.get(key, "0").split()][
            : int(settings["dimensions"])
        ]
        return given if any(given) else None

    kernel = program[settings["kernel_name"]]
    inputs = [Argument(line) for key, line in lines if key == "arg_in"]
    outputs = [Argument(line) for key, line in lines if key == "arg_out"]
    arguments = {}
    for one in outputs + inputs:
        arguments[one.index] = one.for_kernel(device, kernel.parameters[one.index], one in inputs)
    kernel(
        *(arguments[index] for index in sorted(arguments)),
        grid=sizes("global_size"),
        local=sizes("local_size"),
        offset=sizes("global_offset"),
    )
    given = [one for one in inputs if one.values is not None]
    return [one for output in outputs for one in output.mismatches(arguments[output.index], given)]


def why_not(path, extensions, max_group_size):
    """The reason that a file does not apply to a device, or None."""
    config, *tests = map(dict, read_sections(path))
    groups = [int(test.get("local_size", "1").split()[0]) for test in tests]
    if min(groups, default=1) > max_group_size:
        return "its work-groups are larger than the device's"
    if "device_regex" in config:
        return f"it is for devices named {config['device_regex']}"
    missing = set(config.get("require_device_extensions", "").split()) - set(extensions)
    return f"it needs {', '.join(missing)}" if missing else None


def failures(device, path):
    """By the name of each test that fails, its mismatches or the text of its error."""
    config, *tests = read_sections(path)
    config = dict(config)
    source = path.parent / config.get("program_source_file", path.name)
    options = f"{config.get('build_options', '')} -I {shlex.quote(str(path.parent))}"
    if int(config.get("clc_version_min", 0)) >= 20:
        options += " -cl-std=CL2.0"
    try:
        program = device.build(source.read_text(errors="replace"), options)
    except pinion.BuildError as error:
        return {"build": error.log[:600]}
    found = {}
    for lines in tests:
        try:
            failure = run_test(device, program, config, lines)
        except pinion.Error as error:
            failure = str(error)
        if failure:
            found[dict(lines).get("name", "")] = failure
    return found
