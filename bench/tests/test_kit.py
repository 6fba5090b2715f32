"""Checks the kit's parts on a small model. Set WNN to the program to measure."""

import os
import subprocess
import sys
import tempfile
import time
import unittest
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from bench import synthetic
from bench.kit import checks, pack, plan, programs, report, seeded, timings


class SeededModel(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.kit, self.models, self.work = (Path(folder.name, name) for name in ("", "models", "work"))
        for path in (self.models, self.work, self.kit / "bin"):
            path.mkdir()
        (self.kit / "bin/wnn").symlink_to(Path(os.environ["WNN"]).resolve())
        onnx.save(synthetic.matmul(40, 300, 256), self.kit / "source.onnx")
        pack.pack_model("product", self.kit / "source.onnx", (), self.models)

    def time(self):
        run = plan.Run("product", "a product", plan.FLOAT32)
        return timings.Timer(self.kit, self.work).ours(run, [], time.monotonic() + 600)

    def test_a_kit_without_cases_says_so_and_runs_the_traps(self):
        (self.kit / "bin/operator-tests").write_text("#!/bin/sh\necho '3 passed; 0 failed'")
        (self.kit / "bin/operator-tests").chmod(0o755)
        conformance, traps = checks.run_all(self.kit, time.monotonic() + 600)
        self.assertIn("not run", conformance.summary)
        self.assertEqual(traps.summary, "3 passed, 0 failed")

    def test_weights_are_left_out_and_made_alike(self):
        self.assertLess((self.models / "product.onnx").stat().st_size, 1000)
        file, inputs = seeded.Model.load(self.models, "product").unpack(self.models, self.work)
        weight = onnx.numpy_helper.to_array(onnx.load(file).graph.initializer[0])
        self.assertAlmostEqual(weight.std() * 300**0.5, 1, delta=0.02)
        self.assertEqual(len(np.unique(weight, axis=0)), 300)
        self.assertEqual(np.load(inputs)["x"].shape, (40, 300))

    def test_right_outputs_get_figures_and_wrong_ones_get_none(self):
        timing = self.time()
        self.assertEqual((timing.failure, timing.run_ms > 0, timing.device_ms > 0), (None, True, True))

        model = seeded.Model.load(self.models, "product")
        replace(model, expected={"y": [*model.expected["y"][:-1], 100]}).save(self.models)
        timing = self.time()
        self.assertIn("off by", timing.failure)
        findings = report.Findings("", benchmarks={"a product": {report.OURS: timing}})
        self.assertIn("**Failed:** a product.", report.render(findings))


class Judgement(unittest.TestCase):
    def test_the_runner_needs_no_package(self):
        subprocess.run([sys.executable, "-S", "-m", "bench.kit", "--help"], check=True, capture_output=True)

    def test_a_program_that_hangs_is_stopped_with_its_children(self):
        outcome = programs.run(["sh", "-c", "sleep 1000 & sleep 1000"], time.monotonic() + 0.2)
        self.assertEqual(outcome.failure(), programs.OUT_OF_TIME)

    def test_checks_fail_by_their_status_or_by_what_they_printed(self):
        for status, output, summary, failed in [
            (0, "9 passed, 0 failed, 1 skipped", "9 passed, 0 failed, 1 skipped", False),
            (101, "test result: FAILED. 8 passed; 1 failed; 0 ignored", "8 passed, 1 failed", True),
            (None, "test a ... ok\n", "out of time; 0 failed until then", False),
            (None, "FAIL add: wrong\n", "out of time; 1 failed until then", True),
            (-11, "", "ended by SIGSEGV; 0 failed until then", True),
        ]:
            check = checks.judge("", programs.Outcome(status, output, ""))
            self.assertEqual((check.summary, check.failed), (summary, failed))
            self.assertEqual("hung" in report.render(report.Findings("", [check])), status is None)

    def test_the_adapter_in_use_need_not_be_the_first(self):
        findings = report.Findings(
            "Adapter 0: a\n  Kind  Integrated\nAdapter 1: b (in use)\n  Kind  Discrete\n"
        )
        self.assertEqual(findings.of_adapter("Kind"), "Discrete")

    def test_nan_and_a_missing_output_are_wrong(self):
        self.assertEqual(seeded.relative_error({"y": [2, -4]}, {"y": [1, -4]}), 0.25)
        self.assertEqual(seeded.relative_error({"y": [float("nan"), -4]}, {"y": [1, -4]}), float("inf"))
        self.assertEqual(seeded.relative_error({}, {"y": [1]}), float("inf"))
