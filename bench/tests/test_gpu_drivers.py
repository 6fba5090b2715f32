"""Checks the reading of each driver's statistics and machine code, on listings in the forms of Mesa 26."""

import tempfile
import unittest
from pathlib import Path

from bench.gpu.capture import PRINTED, Pipeline
from bench.gpu.drivers import STUBS, radv
from bench.gpu.flow import Block, loop_depths
from bench.gpu.results import Arithmetic

# A loop that is entered in its middle.
RADV_CODE = """
BB0:
	s_load_b128 s[4:7], s[2:3], 0x30                            ; f4080101 f8000030
	s_buffer_load_b32 s0, s[4:7], null                          ; f4200002 f8000000
	v_mul_u32_u24_e32 v1, 48, v0                                ; 160200b0
	s_branch BB1                                                ; bfa00014
BB3:
	buffer_load_b128 v[8:11], v1, s[8:11], 0 offen              ; e05c0000 80420801
	buffer_load_d16_hi_b16 v2, v1, s[8:11], 0 offen             ; e08c0000 80420201
	ds_load_b64 v[2:3], v0                                      ; d9d80000 02000000
	scratch_load_b32 v9, off, s0                                ; dc510000 09000000
	v_wmma_f32_16x16x16_f16 v[4:7], v[8:15], v[16:23], v[4:7]   ; cc404004 1c122108
	v_add_nc_u32_e32 v1, 32, v1                                 ; 4a0202a0
BB1:
	s_cbranch_scc0 BB3                                          ; bfa1ffe9
BB4:
	v_dual_fmac_f32 v2, v3, v4 :: v_dual_mul_f32 v5, v6, v7     ; c8060903 02040f06
	v_pk_fma_f16 v2, v3, v4, v2                                 ; cc0e4002 1c0a0903
	s_endpgm                                                    ; bfb00000
"""

RADV_NIR = """
    con 32x4   %32 = @load_global_amd (%30, %31 (0x0)) (base=32, access=readonly, align_mul=4)
    con 32x8   %33 = @load_global_amd (%30, %31 (0x0)) (base=0, access=readonly, align_mul=4)
    con 32x4   %42 = vec4 %33.a, %33.b, %33.c, %33.d
    con 32x4   %43 = vec4 %33.e, %33.f, %33.g, %33.h
        con 32x2   %54 = @load_ubo (%32, %53) (access=readonly, align_mul=8)
        div 32     %58 = @load_ssbo (%42, %57) (access=readonly, align_mul=4)
        div 16     %59 = @load_ssbo (%42, %57) (access=readonly, align_mul=2)
        div 32x4   %65 = @load_ssbo (%43, %64) (access=readonly, align_mul=16)
        div 32x4   %66 = @load_ssbo (%43, %63) (access=readonly, align_mul=16)
"""

# A loop whose body lies behind the program's end.
NVK_CODE = """
block.u 0 L2 [] -> {
      ur1     = ldc.b32 c[0x0][+0x0]                     // delay=2 wr:1
      r2      = ld.global.a64.constant.u16 [r2..4], pT   // delay=2 wr:1
} -> [1]
block.u 1 L1 [0, 3] -> {
                bra !up0 L21                             // delay=1
} -> [2, 3]
block 2 L8 [1] -> {
@!p0            exit                                     // delay=1
      r1      = ld.shared.strong.cta.b32 [r0.x4], pT     // delay=1
      r1      = fmul.ftz r1 0x3e99999a                   // delay=4
      r1      = hfma2 r1 r2 r3                           // delay=4
                exit                                     // delay=1
} -> []
block.u 3 L21 [1] -> {
      r4..8   = ld.global.a64.constant.b128 [r2..4], pT  // delay=2 wr:0
      ur6     = iadd3 ur6 0x1 rZ                         // delay=3
      r2 p0   = iadd3 r2 c[0x1][0x0] rZ                  // delay=1
      r0..4   = hmma.m16n8k16.f32 r24..28 r20..22 r0..4  // delay=8
                bra pT L1                                // delay=1
} -> [1]
"""

APPLE_PRINTED = """
block0 {
   $r4 = device_load ^r4:r5, ^r6.abs, x, #0x0, slot 0
}

   0: f2050000               mov      $r1, threadgroup_in_grid_x
  6e: 0521c80600c01200       load     r4, dr4, r6, i16, x, a
 10e: 0541040611c0f200       load     r8_r9_r10_r11, dr10, r8, lsl 2, i32, xyzw, a
 144: 8800                   stop
block0 {
   stop
}

   0: 0501500d00c87200       load     r0_r1_r2, du0, 5, lsl 2, i32, xyz, a
"""

TURNIP_CODE = """
ldc.1.k.imm c[a1.x], 1, 1
(ss)isam.v.base0 (u32)(xy)r2.w, r2.z, s#0, t#4
ldib.b.untyped.1d.u32.4.imm.base0 r1.z, r1.y, 0
ldp.u32 r0.z, p[r0.w], 1
"""


def read(stub, statistics, texts, subgroup_size=32):
    with tempfile.TemporaryDirectory() as folder:
        paths = {title: Path(folder, title) for title in texts}
        for title, text in texts.items():
            paths[title].write_text(text)
        return STUBS[stub](Pipeline(64, subgroup_size, statistics, paths))


def pressure(shader):
    return shader.registers, shader.spills, shader.has_stack, shader.register_spills


class Drivers(unittest.TestCase):
    def test_radv(self):
        statistics = {"VGPRs": 256, "Spilled VGPRs": 5, "Spilled SGPRs": 2, "Scratch size": 1280}
        shader = read("navi31", statistics, {"Assembly": RADV_CODE, "NIR Shader(s)": RADV_NIR}, 64)
        self.assertEqual(pressure(shader), (256, 5, True, 2))
        self.assertEqual(shader.loads, {16: 1, 32: 1, 128: 1})
        self.assertEqual(shader.arithmetic, {0: Arithmetic(4, 3, 0, 0, 4), 1: Arithmetic(2, 1, 1, 64, 0)})
        self.assertEqual(shader.multiplications(), (512, 516))
        self.assertEqual(shader.density(), 0.5)

    def test_radv_follows_a_load_to_its_binding(self):
        self.assertEqual(radv.loads_by_binding(RADV_NIR), {0: {32: 1, 16: 1}, 1: {128: 2}, 2: {64: 1}})

    def test_nvk(self):
        statistics = {"Number of GPRs": 24, "Spills to memory": 0, "Spills to reg": 3, "SLM size": 2400}
        shader = read("nv172", statistics, {"NAK assembly": NVK_CODE})
        self.assertEqual(pressure(shader), (24, 0, True, 3))
        self.assertEqual(shader.loads, {16: 1, 128: 1})
        self.assertEqual(shader.arithmetic, {0: Arithmetic(2, 2, 0, 0, 3), 1: Arithmetic(2, 1, 1, 64, 0)})

    def test_honeykrisp(self):
        statistics = {"GPRs": 255, "Spills": 26, "Scratch": 104}
        shader = read("apple", statistics, {PRINTED: APPLE_PRINTED})
        self.assertEqual(pressure(shader), (128, 26, True, 0))
        self.assertEqual(shader.loads, {16: 1, 128: 1})
        self.assertEqual(len(shader.code.splitlines()), 4)
        self.assertEqual(pressure(read("apple", statistics, {})), pressure(shader))

    def test_turnip(self):
        statistics = {"Registers used": 48, "Half-registers used": 3, "STP Count": 16}
        shader = read("a750", statistics, {"IR3 Assembly": TURNIP_CODE})
        self.assertEqual(pressure(shader), (192, 16, True, 0))
        self.assertEqual(shader.loads, {64: 1, 128: 1})

    def test_a_missing_statistic_is_not_a_zero(self):
        with self.assertRaisesRegex(KeyError, "Spills"):
            read("apple", {"GPRs": 8, "Scratch": 0}, {})


class Loops(unittest.TestCase):
    def test_nested_loops_and_their_neighbour(self):
        blocks = [
            Block(),
            Block("outer"),
            Block("inner", target="inner"),
            Block(target="outer"),
            Block("next", target="next"),
            Block(),
        ]
        self.assertEqual(loop_depths(blocks), [0, 1, 2, 1, 1, 0])

    def test_two_branches_to_one_header_are_one_loop(self):
        self.assertEqual(loop_depths([Block("top", target="top"), Block(target="top"), Block()]), [1, 1, 0])

    def test_a_backward_branch_need_not_be_a_loop(self):
        blocks = [
            Block(target="rare"),
            Block("end", falls_through=False),
            Block("rare", target="end", falls_through=False),
        ]
        self.assertEqual(loop_depths(blocks), [0, 0, 0])
