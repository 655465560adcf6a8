"""Kernels for which a GPU's back end, assembler or hardware needs help."""

import ctypes

import numpy as np
import pytest
from tools import BUILD

TYPES = {"uchar": "B", "ushort": "H", "uint": "I", "ulong": "Q", "float": "f", "double": "d"}
WIDTHS = (2, 3, 4, 8, 16)


@pytest.fixture
def ours(device):
    if "opencl" in device.info.id:
        pytest.skip("the OpenCL plugin leaves the language to its driver")
    return device


@pytest.mark.parametrize("kind", TYPES)
def test_a_table_of_3_vectors_has_a_stride_of_4(ours, kind):
    row = f"({kind}3)({{0}}, {{0}} + 1, {{0}} + 2)".format
    program = ours.build(f"""
        typedef struct {{ char tag; {kind}3 pair[2]; {kind} last; }} Record;
        constant {kind}3 table[] = {{{row(1)}, {row(4)}, {row(7)}}};
        constant Record records[] = {{{{1, {{{row(10)}, {row(13)}}}, 16}},
                                      {{2, {{{row(20)}, {row(23)}}}, 26}}}};
        kernel void look_up(global {kind} *out, int i) {{
            const {kind}3 own[] = {{{row(30)}, {row(33)}, {row(36)}}};
            vstore3(table[i], 0, out), vstore3(records[i].pair[i], 1, out), vstore3(own[i], 2, out);
            out[9] = records[i].last;
        }}""")
    out = ours.zeros(10, TYPES[kind])
    program.look_up(out, 1, grid=1)
    assert out.numpy().tolist() == [4, 5, 6, 23, 24, 25, 33, 34, 35, 26]


@pytest.mark.parametrize("kind", TYPES)
def test_vload_and_vstore_need_only_an_element_s_alignment(ours, kind):
    copies = "".join(
        f"vstore{n}(vload{n}(0, in + at) + ({kind})1, 0, out + (at * 5 + {row}) * 33);"
        for row, n in enumerate(WIDTHS)
    )
    program = ours.build(f"""kernel void copy(global {kind} *out, global const {kind} *in) {{
        const size_t at = get_global_id(0); {copies} }}""")
    values, out = np.arange(32, dtype=TYPES[kind]), ours.zeros((16, 5, 33), TYPES[kind])
    program.copy(out, ours.array(values), grid=16)
    expected = np.zeros(out.shape)
    for at, (row, n) in ((at, pair) for at in range(16) for pair in enumerate(WIDTHS)):
        expected[at, row, :n] = values[at : at + n] + 1
    assert np.array_equal(out.numpy(), expected)


@pytest.mark.parametrize("kind", TYPES)
def test_every_element_of_a_vector_argument_arrives(ours, kind):
    parameters = "".join(f", char before{n}, {kind}{n} v{n}" for n in WIDTHS)
    stores = "".join(f"vstore{n}(v{n}, 0, out + {16 * row});" for row, n in enumerate(WIDTHS))
    program = ours.build(f"kernel void take(global {kind} *out{parameters}) {{ {stores} }}")
    vectors = [np.arange(200, 200 + n, dtype=TYPES[kind]) for n in WIDTHS]
    out = ours.zeros((5, 16), TYPES[kind])
    program.take(out, *(each for vector in vectors for each in (1, vector.tolist())), grid=1)
    for row, vector in zip(out.numpy(), vectors, strict=True):
        assert np.array_equal(row[: len(vector)], vector)


@pytest.mark.parametrize("kind", ["float", "double"])
@pytest.mark.parametrize("n", [2, 4, 8, 16])
def test_a_vector_of_halves_is_converted_when_it_is_loaded(ours, kind, n):
    program = ours.build(f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void widen(global {kind}{n} *out, global const half{n} *in) {{
            *out = convert_{kind}{n}(*in); }}""")
    values, out = np.arange(n, dtype=np.float16) - 2.5, ours.zeros(n, TYPES[kind])
    program.widen(out, ours.array(values), grid=1)
    assert np.array_equal(out.numpy(), values)


@pytest.mark.parametrize("n", [2, 4, 8, 16])
def test_vectors_of_halves_can_be_compared(ours, n):
    program = ours.build(f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void equal(global short{n} *out, global const half{n} *in) {{
            *out = in[0] == in[1]; }}""")
    values = np.array([np.arange(n) % 3, np.arange(n) % 2 * 2], np.float16)
    out = ours.zeros(n, np.int16)
    program.equal(out, ours.array(values), grid=1)
    assert np.array_equal(out.numpy(), np.where(values[0] == values[1], -1, 0))


@pytest.mark.parametrize("kind", ["uchar", "ushort"])
@pytest.mark.parametrize("n", [2, 4, 8, 16])
def test_comparisons_of_vectors_can_be_joined(ours, kind, n):
    tests = " & ".join(f"all(own[{i}] == ({kind})0)" for i in range(4))
    program = ours.build(f"""kernel void are_zero(global int *out, global const {kind}{n} *in) {{
        global const {kind}{n} *own = in + 4 * get_global_id(0);
        out[get_global_id(0)] = {tests}; }}""")
    values, out = np.eye(4 * n + 1, 4 * n, dtype=TYPES[kind]), ours.zeros(4 * n + 1, np.int32)
    program.are_zero(out, ours.array(values), grid=len(values))
    assert np.array_equal(out.numpy(), (values == 0).all(axis=1))


def test_any_name_serves_for_a_kernel_or_a_variable(ours):
    names = "größe vprintf _ WARP_SZ A7 inlined_at function_name k k_param_0 $L__BB0_1"
    names += " pinion_manifest __cuda_sm20_div_u64 __local_depot0 __ockl_printf_begin"
    kernels = "".join(
        f"""kernel void {name}(global int *out) {{
                constant int maß[] = {{0, {number}}};
                if (out[0] < 0) printf("never");
                out[0] = maß[out[0]] + k_param_1[out[0]] + längen[out[0]]; }}"""
        for number, name in enumerate(names.split())
    )
    program = ours.build("constant int k_param_1[] = {0, 100}, längen[] = {0, 1000};" + kernels)
    for number, name in enumerate(names.split()):
        out = ours.array(np.ones(1, np.int32))
        program[name](out, grid=1)
        assert out.numpy()[0] == 1100 + number, name


@pytest.mark.parametrize("name", ["a@b", "a.b", "1 %"])
def test_so_does_a_name_that_only_spirv_allows(ours, name):
    spirv = (BUILD / "test/renamed.spv").read_bytes()
    out = ours.zeros(1, np.int32)
    ours.build(spirv.replace(b"xyz", name.encode()))[name](out, grid=1)
    assert out.numpy()[0] == 7


def test_a_large_struct_and_many_images_fit_in_one_launch(ours):
    images = range(24)
    program = ours.build(f"""
        typedef struct {{ int words[800]; }} Large;
        kernel void sum(global int *out, Large large
                        {"".join(f", read_only image2d_t image{i}" for i in images)}) {{
            *out = large.words[799] {"".join(f" + get_image_width(image{i})" for i in images)};
        }}""")
    out, large = ours.zeros(1, np.int32), np.array((range(800),), [("words", "i4", 800)])[()]
    program.sum(out, large, *(ours.image(np.zeros((1, 1 + i), "f")) for i in images), grid=1)
    assert out.numpy()[0] == 799 + sum(1 + i for i in images)


@pytest.mark.parametrize(
    "shape, at", [((3, 5), "(int2)(ID(0), ID(1))"), ((2, 3, 5), "(int4)(ID(0), ID(1), ID(2), 0)")]
)
def test_a_kernel_reads_what_it_wrote_to_an_image(ours, shape, at):
    source = f"""
        #define ID get_global_id
        kernel void twice(read_write image{len(shape)}d_t image, int times) {{
            for (int i = 0; i < times; ++i) {{
                write_imagef(image, {at}, 2 * read_imagef(image, {at}));
                atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel,
                                       memory_scope_work_item);
            }}
        }}"""
    pixels = np.arange(2 * np.prod(shape), dtype="f").reshape(*shape, 2)
    image, program = ours.image(pixels), ours.build(source, "-cl-std=CL3.0")
    for _ in range(2):
        program.twice(image, 3, grid=shape[::-1])
    assert np.array_equal(image.numpy(), 64 * pixels)


@pytest.mark.parametrize("precision", [-1, 0, 2, 40])
def test_printf_takes_what_a_driver_s_does_not(ours, capfd, precision):
    pattern = "[%F|%-+6F|%9.2F|%.*f|%*.*F|%.*s|%%F.*]"
    values = [1.5, np.inf, np.nan, precision, 0.25, 8, precision, -np.inf, precision, b"text"]
    program = ours.build(f"""kernel void show(global float *x, int p) {{
        printf("{pattern}", x[0], x[1], x[2], p, x[3], 8, p, x[4], p, "text"); }}""")
    program.show(
        ours.array(np.float32([v for v in values if isinstance(v, float)])), precision, grid=1
    )
    ours.wait()
    libc, expected = ctypes.CDLL(None), ctypes.create_string_buffer(200)
    libc.fflush(None)
    arguments = (ctypes.c_double(v) if isinstance(v, float) else v for v in values)
    libc.snprintf(expected, len(expected), pattern.encode(), *arguments)
    assert capfd.readouterr().out == expected.value.decode()
