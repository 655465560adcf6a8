"""The instructions that pinion-cc chooses for GPUs, where a result on a mock would not show them.

What is expected comes from NVIDIA's manual and ABI for PTX, and from the tables of the memory model
in LLVM's guide to its AMDGPU back end.
"""

import re

from mocks import require
from tools import BUILD, ToolTest

KERNEL = """
kernel void test(global float *out, global const float *in, global atomic_int *cell,
                 local atomic_int *near, int n) {{
    const float x = in[get_global_id(0)];
    {}
}}"""


class CodeTest(ToolTest):
    def build(self, source, target, options=""):
        """Gives PTX, or AMD's instructions without the disassembler's comments."""
        source = source if "kernel" in source else KERNEL.format(source)
        options = f"--options=-cl-std=CL2.0 {options}"
        self.run_tool(
            BUILD / "pinion-cc", "--target", target, options, "-", "-o", "code", stdin=source
        )
        if target.startswith("sm_"):
            # Of the code for older architectures, only the syntax is put to the test.
            self.run_tool(require(self, "ptxas"), "-arch=sm_90", "code", "-o", "cubin")
            return (self.folder / "code").read_text()
        return re.sub(r" *//.*", "", self.run_tool("llvm-objdump-19", "-d", "code").stdout)


class Mathematics(CodeTest):
    def floats_in(self, expression, options=""):
        ptx = self.build(f"*out = {expression};", "sm_90", options)
        return re.findall(r"\t((?:div|rcp|r?sqrt|sin|cos|ex2|lg2|fma)\.\w+)", ptx)

    def test_native_functions_are_the_hardwares(self):
        calls = "native_sqrt(x), native_rsqrt(x), native_recip(x), native_divide(*in, x)"
        self.assertCountEqual(
            self.floats_in(f"0, *(global float4 *)in = (float4)({calls})"),
            ["sqrt.approx", "rsqrt.approx", "div.approx", "div.approx"],
        )
        code = self.build(f"*(global float4 *)out = (float4)({calls});", "gfx90a")
        self.assertCountEqual(
            re.findall(r"v_(sqrt|rsq|rcp|div|frexp|ldexp|fma)_", code), ["sqrt", "rsq", "rcp"]
        )

    def test_relaxed_mathematics_is_too(self):
        calls = "sin(x), cos(x), exp(x), log(x), sqrt(x), *in / x, pow(in[1], x), 0"
        self.assertCountEqual(
            self.floats_in(f"0, *(global float8 *)in = (float8)({calls})", "-cl-fast-relaxed-math"),
            [f"{name}.approx" for name in ("sin", "cos", "sqrt", "div", *2 * ("ex2", "lg2"))],
        )

    def test_without_leave_only_rsqrt_is(self):
        self.assertEqual(
            self.floats_in("rsqrt(sqrt(*in / x))"), ["div.rn", "sqrt.rn", "rsqrt.approx"]
        )

    def test_amd_rounds_quotients_correctly_when_asked(self):
        code = self.build("*out = *in / x;", "gfx90a", "-cl-fp32-correctly-rounded-divide-sqrt")
        self.assertIn("v_div_fixup_f32", code)


class Memory(CodeTest):
    def orders_in(self, body, target="sm_90"):
        ptx = self.build(body, target)
        return re.findall(r"\t((?:fence|membar|atom|(?:ld|st)\.(?:vol|rel|acq))[\w.]*)", ptx)

    def test_restrict_is_kept_where_a_barrier_cannot_break_it(self):
        source = """
            void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
            kernel void alone(global int *restrict out, global const int *restrict in) {
                out[0] = in[0], out[1] = in[0];
            }
            kernel void waits(global short *restrict shared, global const long *restrict in) {
                shared[get_local_id(0)] = in[0];
                const short before = shared[1];
                wait();
                shared[get_local_id(0) + 64] = shared[1] - before + in[0];
            }"""
        loads = re.findall(r"ld\.global(\.nc|)\.[a-z](\d+)", self.build(source, "sm_90"))
        self.assertEqual([kind for kind, _ in loads], [".nc", ".nc", "", ""])

    def test_nvidias_atomics_have_their_order_and_scope(self):
        body = """
            *out = atomic_load_explicit(cell, memory_order_acquire, memory_scope_work_group);
            atomic_store_explicit(cell, 1, memory_order_release, memory_scope_device);
            atomic_fetch_max_explicit(cell, 2, memory_order_relaxed, memory_scope_all_svm_devices);
            atomic_exchange_explicit(cell, 3, memory_order_acq_rel);
            atomic_fetch_sub(near, 4);
            atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release,
                                   memory_scope_all_svm_devices);
            work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);"""
        self.assertEqual(
            self.orders_in(body),
            [
                "ld.acquire.cta.global.b32",
                "st.release.gpu.global.b32",
                "atom.relaxed.sys.global.max.s32",
                "atom.acq_rel.gpu.global.exch.b32",
                "fence.sc.cta",
                "atom.acquire.cta.shared.add.u32",
                "fence.acq_rel.sys",
                "fence.acq_rel.gpu",
                "fence.acq_rel.gpu",
            ],
        )
        self.assertEqual(
            self.orders_in(body, "sm_60"),
            [
                "ld.volatile.global.b32",
                "membar.cta",
                "membar.gl",
                "st.volatile.global.b32",
                "atom.sys.global.max.s32",
                "membar.gl",
                "atom.gpu.global.exch.b32",
                "membar.gl",
                "membar.cta",
                "atom.cta.shared.add.u32",
                "membar.cta",
                "membar.sys",
                "membar.gl",
                "membar.gl",
            ],
        )

    def test_amds_atomics_flush_only_the_caches_that_their_scope_spans(self):
        for place, scope, expected in (
            ("near", "device", []),
            ("cell", "work_group", []),
            ("cell", "device", ["wbinvl1_vol"]),
            ("cell", "all_svm_devices", ["wbl2", "invl2", "wbinvl1_vol"]),
        ):
            how = f"memory_order_acq_rel, memory_scope_{scope}"
            body = f"atomic_fetch_add_explicit({place}, 1, {how});"
            self.assertEqual(
                re.findall(r"buffer_(\w+)", self.build(body, "gfx90a")), expected, body
            )

    def test_amds_atomics_for_the_system_are_ones_that_pcie_carries(self):
        body = (
            "atomic_fetch_or_explicit(cell, x, memory_order_relaxed, memory_scope_all_svm_devices);"
        )
        self.assertEqual(
            re.findall(r"global_atomic_(\w+)", self.build(body, "gfx90a")), ["cmpswap"]
        )

    def test_amd_reads_an_images_descriptor_once(self):
        source = """kernel void copy(read_only image2d_t in, write_only image2d_t out, int n) {
            for (int i = 0; i < n; ++i)
                write_imageui(out, (int2)(i, 0), read_imageui(in, (int2)(0, i)));
        }"""
        code = self.build(source, "gfx1100")
        first_access = re.search(r"(image|global)_(load|store)", code)
        self.assertRegex(code, r"image_load")
        self.assertNotRegex(code[first_access.start() :], r"s_load|v_readfirstlane")


class Lanes(CodeTest):
    def test_a_kernel_tests_only_the_dimensions_that_it_asks_about(self):
        source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }"
        self.assertNotRegex(self.build(source, "sm_90"), r"%\w+\.[yz]")

    def test_in_uniform_control_flow_the_mask_is_full(self):
        body = "if (n > 3) *out = sub_group_shuffle_xor(sub_group_reduce_add(x), 1);"
        ptx = self.build(body, "sm_90")
        self.assertEqual(set(re.findall(r"(?:shfl|vote)\.sync.*, (\S+);", ptx)), {"-1"})
        self.assertEqual(re.findall(r"shfl\.sync\.(\w+)", ptx), [*5 * ["up"], "idx", "bfly"])
        self.assertEqual(ptx.count("bra"), 1)

    def test_a_divergent_branch_takes_a_ballot_only_if_it_leads_to_a_call(self):
        body = "if (x > 1) out[1] = 1; if (x > 0) *out = sub_group_shuffle(x, n);"
        ptx = self.build(body, "sm_90")
        self.assertNotIn("activemask", ptx)
        self.assertEqual(
            re.findall(r"(shfl|vote)\.sync.*, (-1|%r)\d*;", ptx), [("vote", "-1"), ("shfl", "%r")]
        )
