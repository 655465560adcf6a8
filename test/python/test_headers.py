"""A notebook's loop: edit a header, and build the same text again."""

import numpy as np

SOURCE = '#include "v.h"\nkernel void store(global int *out) { *out = V; }'


def stored_by(device, program):
    out = device.zeros(1, np.int32)
    program.store(out, grid=1)
    return out.numpy()[0]


def test_a_new_build_has_the_edited_header_and_an_old_one_keeps_its_code(
    device, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    programs = []
    for value in 1, 2:
        (tmp_path / "v.h").write_text(f"#define V {value}\n")
        programs.append(device.build(SOURCE, "-I."))
    assert [stored_by(device, program) for program in programs] == [1, 2]
