"""What the executor of PTX refuses, and how its threads take turns."""

from mocks import ForeignTest

# %a is the address of the thread's own word, %t its index, and %p whether that is odd.
KERNEL = """.version 7.8
.target sm_70
.address_size 64
.const .align 4 .b8 table[4];
.visible .entry k(.param .u64 words) {
    .reg .b64 %a, %b, %c;
    .reg .b32 %t, %x, %y;
    .reg .pred %p, %q;
    .shared .align 4 .b8 first[8];
    .shared .align 4 .b8 second[8];
    .local .align 8 .b8 own[8];
    ld.param.u64 %b, [words];
    mov.u32 %t, %tid.x;
    mad.wide.u32 %a, %t, 8, %b;
    and.b32 %x, %t, 1;
    setp.ne.b32 %p, %x, 0;
    BODY
}"""
ODD = 0xAAAAAAAA

# Each with the driver's result, and words of the message.
REFUSED = {
    "frobnicate.b32 %x, %t;": (218, "line 17; .* does not know the instruction 'frobnicate.b32'"),
    "add.sat.u32 %x, %t, 1;": (218, "does not know"),
    "add.u32 %x, %t;": (218, "Arguments mismatch"),
    "ld.global.u32 %x, [%a+2];": (716, "misaligned"),
    "ld.global.v2.u64 {%b, %c}, [%a];": (716, "16 bytes .* misaligned"),
    "ld.shared.u64 %b, [first];": (716, "misaligned"),
    "st.global.u8 [%a+8], 1;": (700, r"line 17, thread \(39, 0, 0\) .* in no allocation"),
    "st.global.u8 [%b+-1], 1;": (700, "in no allocation"),
    "st.shared.u32 [first+8], 1;": (700, "in no variable"),
    "ld.local.u8 %x, [own+8];": (700, "in no variable"),
    "ld.local.u32 %x, [first];": (700, "local address .* in no variable"),
    "ld.shared.u32 %x, [%a];": (700, "in no variable"),
    "mov.u64 %c, first; ld.u32 %x, [%c];": (700, "in no allocation"),
    "cvta.shared.u64 %c, first; ld.global.u32 %x, [%c];": (700, "in no allocation"),
    "cvta.const.u64 %c, table; st.u32 [%c], 1;": (700, "not allowed"),
    "cvta.local.u64 %c, own; atom.add.u32 %x, [%c], 1;": (700, "not allowed"),
    "suld.b.1d.b32.trap {%x}, [%b, {%t}];": (700, "no surface"),
    "@%p trap;": (719, "a trap"),
    "shfl.sync.idx.b32 %x, %t, 0, 31, 0xFF;": (719, "broken rule.* not in the member mask"),
    "@%p bar.warp.sync -1; bar.sync 0;": (719, "broken rule.* deadlock"),
    "@%p bar.sync 0; @!%p bar.sync 0;": (719, "broken rule.* deadlock"),
    "@%p bar.warp.sync -1; @!%p vote.sync.any.pred %q, %p, -1;": (719, "broken rule.* deadlock"),
}


class Rules(ForeignTest):
    def run_body(self, body, threads=40, status=0):
        (self.folder / "k.ptx").write_text(KERNEL.replace("BODY", body))
        return self.run_ptx("k.ptx", "k", threads, [0] * threads, status)

    def test_what_hardware_refuses_or_leaves_undefined_fails(self):
        for body, (result, message) in REFUSED.items():
            with self.subTest(body):
                messages = self.run_body(body, status=1)[1].stderr
                self.assertRegex(messages, message)
                self.assertIn(f"result {result}", messages)

    def test_threads_that_part_stay_apart_until_they_ask_to_meet(self):
        ask = "activemask.b32 %x; st.global.u32 [%a], %x;"
        part = "@%p bra joined; add.u32 %y, %t, 1; joined:"
        self.assertEqual(self.run_body(ask)[0], [2**32 - 1] * 32 + [0xFF] * 8)
        self.assertEqual(self.run_body(part + ask, 32)[0], [ODD >> 1, ODD] * 16)
        self.assertEqual(self.run_body(f"{part} bar.warp.sync -1; {ask}", 32)[0], [2**32 - 1] * 32)

    def test_threads_that_have_exited_hold_up_nobody_and_give_nothing(self):
        body = """@%p exit; bar.sync 0; vote.sync.ballot.b32 %x, !%p, -1;
                  shfl.sync.idx.b32 %y, %t, 1, 31, -1; st.global.v2.u32 [%a], {%x, %y};"""
        self.assertEqual(self.run_body(body, 32)[0], [0xA5A5A5A5 << 32 | ODD >> 1, 0] * 16)

    def test_a_thread_may_wait_for_any_other(self):
        body = """wait: ld.volatile.global.u32 %x, [%b]; setp.ne.u32 %q, %x, %t; @%q bra wait;
                  red.global.add.u32 [%b], 1;"""
        self.assertEqual(self.run_body(body)[0][0], 40)

    def test_a_missing_barrier_shows(self):
        body = "setp.eq.u32 %q, %t, 5; @%q st.shared.u32 [first], 7; {} ld.shared.u32 %x, [first];"
        for barrier, values in ("", {7, 0xA5A5A5A5}), ("bar.sync 0;", {7}):
            words, _ = self.run_body(body.format(barrier) + "st.global.u32 [%a], %x;")
            self.assertEqual(set(words), values)
