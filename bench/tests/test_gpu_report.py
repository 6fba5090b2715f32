"""Checks the GPU report's bookkeeping and its judgement. No driver runs, and nothing is downloaded."""

import io
import json
import subprocess
import tempfile
import unittest
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from unittest import mock

from bench import large
from bench.gpu import capture, cases, report, shapes, targets
from bench.gpu.__main__ import main
from bench.gpu.capture import Dispatch, Pipeline
from bench.gpu.compiler import Compiler, Failure, match_kernels
from bench.gpu.results import Arithmetic, Kernel, Row, Shader

MATRIX = Arithmetic(1, 1, 1, 64, 0)
PLAIN = Arithmetic(64, 64, 0, 0, 64)


def kernel(node="a", arithmetic=None, workgroups=1, buffers=None, **fields):
    shader = replace(Shader(32, 0, False, arithmetic=arithmetic or {}), **fields)
    return Kernel([f"matmul [{node}]"], shader, workgroups, 64, buffers or {0: 4})


def row(workload, *kernels, stub="navi31", **fields):
    return Row(workload, stub, kernels=list(kernels or [kernel()]), **fields)


def misses(*rows):
    return [verdict.target for verdict in targets.verdicts(list(rows)) if not verdict.finding.holds]


def pipeline(registers):
    return Pipeline(64, 32, {"GPRs": 2 * registers, "Spills": 0, "Scratch": 0}, {})


def step(shader, workgroups):
    return {"operators": [], "shader": shader, "workgroups": [workgroups, 1, 1]}


class Matching(unittest.TestCase):
    def setUp(self):
        packing, first, second = pipeline(1), pipeline(2), pipeline(3)
        launches = [(packing, 9), (first, 4), (second, 5), (first, 6)]
        self.dispatches = [Dispatch(each, [workgroups, 1, 1], {0: 4}) for each, workgroups in launches]

    def test_earlier_dispatches_are_left_out(self):
        kernels = match_kernels([step(0, 4), step(1, 5), step(0, 6)], self.dispatches, "apple")
        self.assertEqual([(x.shader.registers, x.workgroups) for x in kernels], [(2, 4), (3, 5), (2, 6)])
        self.assertEqual(len(row("x", *kernels).shaders()), 2)

    def test_a_disagreement_is_a_failure(self):
        for steps, message in [
            ([step(0, 4), step(1, 5), step(0, 7)], "kernel 2"),
            ([step(0, 4), step(0, 5), step(0, 6)], "one to one"),
            ([step(0, 4), step(1, 5), step(2, 6)], "one to one"),
            ([step(0, 4)] * 5, "saw 4 dispatches"),
            ([], "0 kernels"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(Failure, message):
                match_kernels(steps, self.dispatches, "apple")

    def test_a_reused_handle_names_the_latest_object(self):
        def events(size, buffers):
            yield {"event": "module", "handle": "m", "workgroup_size": size}
            described = {"module": "m", "subgroup_size": 32, "statistics": {}, "texts": {}}
            yield {"event": "pipeline", "handle": "p"} | described
            for binding, length in enumerate(buffers):
                yield {"event": "binding", "handle": "s", "binding": binding, "bytes": length}
            yield {"event": "bind_pipeline", "handle": "c", "pipeline": "p"}
            yield {"event": "bind_set", "handle": "c", "set": "s"}
            yield {"event": "dispatch", "handle": "c", "workgroups": [1, 1, 1]}

        with tempfile.TemporaryDirectory() as folder:
            lines = map(json.dumps, [*events(64, [4, 8]), *events(256, [12])])
            Path(folder, "events.jsonl").write_text("\n".join(lines))
            found = [(x.pipeline.workgroup_size, x.buffers) for x in capture.read_dispatches(Path(folder))]
        self.assertEqual(found, [(64, {0: 4, 1: 8}), (256, {0: 12})])


class Models(unittest.TestCase):
    def test_products_weigh_their_multiply_adds(self):
        def products(model, **size):
            return list(shapes.describe(model, tuple(size.items())).products.values())

        self.assertEqual(products(large.attention("float16"), tokens=10), [8 * 10 * 10 * 64] * 2)
        self.assertEqual(products(large.int4_decode("float32")), [576 * 1536])
        per_pixel = [3 * 64 * 25, 64 * 32 * 9, 32 * 12 * 9]
        self.assertEqual(products(large.upscaler("float16"), h=2, w=5), [10 * count for count in per_pixel])
        self.assertEqual(len(products(large.unet("float16"), h=16, w=32)), 16)

    def test_a_free_dimension_leaves_them_unknown(self):
        self.assertIsNone(shapes.describe(large.attention("float16"), ()).products)

    def test_a_damaged_file_is_a_failure(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "damaged.onnx")
            path.write_text("junk")
            found = Compiler(Path("wnn"), [], {}, False).compile(cases.select(str(path))[0], path, "apple")
        self.assertIn("cannot read", found.failure)

    def test_only_a_tensor_over_the_limit_reduces_the_size(self):
        case, compiler = cases.CASES["attention-float16"], Compiler(Path("wnn"), [], {}, False)
        for message, size in [("maxTensorByteLength is 4", (("tokens", 2048),)), ("a crash", ())]:
            with mock.patch.object(Compiler, "_compile_at", side_effect=[Failure(message), row("x")]):
                found = compiler.compile(case, Path("model.onnx"), "a750")
            self.assertEqual((found.reduced_size, found.failure), (size, None if size else message))


class MatrixShare(unittest.TestCase):
    def test_a_product_weighs_its_work_and_not_its_kernels(self):
        kernels = kernel("a", {1: MATRIX}), kernel("b", {1: PLAIN}, workgroups=1000)
        self.assertEqual(row("x", *kernels, products={"a": 9, "b": 1}).matrix_share(), 0.9)
        self.assertEqual(row("x", *kernels, products={"a": 1, "b": 9}).matrix_share(), 0.1)

    def test_a_matrix_instruction_beside_a_plain_loop_gets_little_credit(self):
        self.assertEqual(
            row("x", kernel("a", {0: MATRIX, 1: PLAIN}), products={"a": 1}).matrix_share(), 1 / 9
        )
        self.assertEqual(
            row("x", kernel("a", {1: MATRIX, 0: PLAIN}), products={"a": 1}).matrix_share(), 8 / 9
        )

    def test_the_kernels_of_one_product_weigh_their_invocations(self):
        kernels = kernel("a", {1: MATRIX}), kernel("a", {1: PLAIN}, workgroups=3), kernel("a", workgroups=99)
        self.assertEqual(row("x", *kernels, products={"a": 1}).matrix_share(), 0.25)

    def test_a_product_that_no_kernel_names_gets_none(self):
        self.assertEqual(row("x", kernel("a", {1: MATRIX}), products={"a": 1, "b": 1}).matrix_share(), 0.5)


class Judgement(unittest.TestCase):
    def test_every_target_names_workloads_and_stubs_of_the_report(self):
        for target in targets.TARGETS:
            self.assertLessEqual(set(target.workloads), set(cases.CASES))
            self.assertLessEqual(set(target.stubs), {"navi31", "nv172"})

    def test_matrix_instructions(self):
        def unet(stub, products):
            return row("unet-float16", kernel("a", {1: MATRIX}), stub=stub, products=products)

        self.assertEqual(misses(unet("nv172", {"a": 80, "b": 20}), unet("apple", {"b": 1})), [])
        self.assertEqual(len(misses(unet("nv172", {"a": 79, "b": 21}), unet("navi31", None))), 2)

    def test_dispatches(self):
        for workload, most in [("minilm", 48), ("minilm_quantized", 120)]:
            self.assertEqual(misses(row(workload, *[kernel()] * most)), [])
            self.assertEqual(misses(row(workload, *[kernel()] * (most + 1))), [f"at most {most} dispatches"])

    def test_scratch(self):
        fused = row("attention-float16", kernel("a", {1: MATRIX}), products={"a": 1}, scratch_bytes=32 << 20)
        self.assertEqual(misses(fused), [])
        self.assertEqual(misses(replace(fused, scratch_bytes=(32 << 20) + 1)), ["at most 32 MiB of scratch"])

    def test_wide_loads_must_be_those_of_the_weights(self):
        def decode(weights):
            loads = {0: Counter({128: 16}), 1: Counter(weights)}
            return kernel(buffers={0: 1152, 1: 442368}, loads_by_binding=loads)

        self.assertEqual(misses(row("int4_decode-float16", decode({128: 1, 32: 1}))), [])
        for weights in [{32: 4}, {128: 1, 32: 4}, {}]:
            self.assertEqual(
                misses(row("int4_decode-float32", decode(weights))), ["128-bit loads of the weights"]
            )
        self.assertEqual(misses(row("int4_decode-float16", kernel(), decode({128: 1}))), ["1 dispatch"])

    def test_spills_count_if_they_reach_memory(self):
        self.assertEqual(misses(row("softmax", kernel(), kernel(spills=1), stub="apple")), ["no spills"])
        self.assertEqual(misses(row("softmax", kernel(has_stack=True))), ["no spills"])
        self.assertEqual(misses(row("softmax", kernel(register_spills=1))), [])

    def test_what_was_not_compiled_in_full_does_not_pass(self):
        failed = Row("minilm", "navi31", failure="a crash")
        self.assertEqual(misses(failed), ["at most 48 dispatches", "no spills"])
        self.assertEqual(misses(row("minilm", reduced_size=(("tokens", 1),))), ["at most 48 dispatches"])


class Output(unittest.TestCase):
    def test_the_summary_counts_a_shared_shader_once_and_says_what_is_amiss(self):
        shared = kernel("a", {1: MATRIX}, workgroups=5, spills=3, register_spills=2)
        compiled = row(
            "x", shared, shared, products={"a": 1}, scratch_bytes=1 << 19, reduced_size=(("h", 8),)
        )
        text = " ".join(report.summary([compiled, Row("y", "apple", failure="a crash")]).split())
        self.assertIn("| x | navi31 | 2 | 10 | 32 | 3 (2) | 1 | 100% | 0.50 |", text)
        self.assertIn("x on navi31 has h=8", text)
        self.assertIn("y failed on apple: a crash", text)

    def test_machine_code_replaces_that_of_an_earlier_run(self):
        with tempfile.TemporaryDirectory() as folder:
            report.write_code(row("x", kernel(), kernel()), Path(folder))
            report.write_code(row("x", kernel(code="s_endpgm")), Path(folder))
            (path,) = Path(folder, "x", "navi31").iterdir()
            self.assertRegex(path.read_text(), r"(?s)^; matmul \[a\]\n.*\ns_endpgm$")


class CommandLine(unittest.TestCase):
    def run_main(self, usage, *arguments):
        """The exit status, and the flags and the case of each compilation by a `wnn` with that usage."""
        calls = []

        def compile_(compiler, case, model, stub):
            calls.append((compiler.flags, case.name, case.precision))
            return row(case.name, *[kernel()] * 49, stub=stub)

        with (
            mock.patch("sys.argv", ["gpu", "--stubs=navi31", *arguments]),
            mock.patch("subprocess.run", return_value=subprocess.CompletedProcess([], 0, usage)),
            mock.patch("models.model_path"),
            mock.patch.object(Compiler, "compile", compile_),
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
        ):
            try:
                return main(), calls
            except SystemExit as exit_:
                return exit_.code, calls

    def test_only_the_flags_that_wnn_has_are_used(self):
        _, calls = self.run_main("--fast-paths --precision", "networks")
        self.assertIn((["--fast-paths=trusted"], "minilm-float16", "float16"), calls)
        _, calls = self.run_main("--precision", "softmax", "--precision=float16")
        self.assertEqual(calls, [([], "softmax-float16", "float16")])
        _, calls = self.run_main("", "networks")
        self.assertEqual([(flags, precision) for flags, _, precision in calls], [([], None)] * 4)

    def test_a_miss_fails_only_the_check(self):
        self.assertEqual(self.run_main("", "minilm")[0], 0)
        self.assertEqual(self.run_main("", "minilm", "--check")[0], 1)
        self.assertEqual(self.run_main("", "minilm_quantized", "--check")[0], 0)

    def test_a_wrong_argument_compiles_nothing(self):
        for argument in ["resnet19", "absent.onnx", "minilm-float16", "--stubs=navi99", "--dim=h"]:
            self.assertEqual(self.run_main("", argument), (2, []), argument)
