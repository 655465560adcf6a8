"""Dtypes that are derived from a kernel's structs, and the sizes of their elements."""

import numpy as np
import pytest
from programs import binary_of

HEADER = """
typedef float real; // struct Fake { int no; };
struct Range { short low, high; };
"""
SOURCE = """
#include "range.h"
typedef struct Range Span;
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
typedef struct {
    char kind; /* then padding; */
    float3 position;
    real mass, charges[2][COUNT + 1];
#ifdef WIDE
    double energy;
#else
    float energy;
    int spare;
#endif
    Span spans[2];
    union { uint bits; float number; };
    struct { uchar flag; long id __attribute__((aligned(32))); } inner;
    enum { OFF, ON } state;
    int3 corners[2];
} Particle;

kernel void move(global Particle *p, Packed change) {
    p += get_global_id(0);
    p->kind = change.tag, p->position.z = change.value, p->charges[1][2] = p->mass;
    p->energy = 4, p->spans[1].high = 5, p->number = 1, p->inner.id = 6, p->state = ON;
    p->corners[1].y = 7;
}
struct Opaque;
kernel void others(global struct Opaque *a, global void *b, global struct Range *c, float2 z,
                   global float *out) { out[0] = z.x, out[1] = z.y; }
"""


@pytest.fixture
def program(device, tmp_path):
    (tmp_path / "range.h").write_text(HEADER)
    return device.build(SOURCE, ["-DCOUNT=2", "-DWIDE", "-I", str(tmp_path)])


def test_a_kernel_and_numpy_agree_on_every_member(device, program):
    particle, packed = program.dtype("Particle"), program.move.parameters[1].dtype
    assert packed == np.dtype([("tag", "i1"), ("value", "i4")])
    assert "spare" not in particle.names and particle["energy"] == np.float64
    host = np.zeros(2, particle)
    host["mass"] = 2, 3
    x = device.array(host)
    with device.record() as graph:
        program.move(x, np.array((1, 9), packed), grid=2)
    graph.replay()
    p = x[1]
    assert (p["kind"], p["position"].tolist(), p["energy"]) == (1, [0, 0, 9], 4)
    assert p["charges"].tolist() == [[0, 0, 0], [0, 0, 3]]
    assert p["spans"].tolist() == [(0, 0), (0, 5)] and p["bits"] == 0x3F800000
    assert (p["inner"]["id"], p["state"], p["corners"][1, 1]) == (6, 1, 7)
    with pytest.raises(ValueError, match="no struct 'Fake'; it defines: .*Particle"):
        program.dtype("Fake")


def test_the_size_of_a_struct_pointer_s_elements_is_checked(device, program):
    out = device.zeros(2, np.float32)
    for fitting in device.zeros(3, "i2, i2"), device.zeros((3, 2), "i2"), device.zeros(5, "u1"):
        program.others(out, out, fitting, 1 + 2j, out, grid=1)
    assert out.numpy().tolist() == [1, 2]
    for unfit in device.zeros(2, "i2, i2, i2"), device.zeros(3, "i2"):
        with pytest.raises(TypeError, match=r"'struct Range\* c' takes elements of 4 bytes"):
            program.others(None, None, unfit, (0, 0), out, grid=1)


def test_a_binary_has_no_members_to_tell(device):
    source = "typedef struct { int a; } S; kernel void k(global S *s) { s->a = 1; }"
    program, x = device.build(binary_of(device.build(source))), device.zeros(1, "i4, i4")
    program.k(x, grid=1)
    assert x.item() == (1, 0)
    with pytest.raises(ValueError, match="built from source"):
        program.dtype("S")
    with pytest.raises(TypeError, match="a str or a list"):
        device.build(source, [1])
