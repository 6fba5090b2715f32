"""Checks the benchmark's judgement, and one run from end to end. Set WNN to the program to measure."""

import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from bench import report, targets
from bench.results import NCNN, ORT_CPU, ORT_WEBGPU, ORT_WNN, OURS, Measurement, Results, Row, relative_error
from bench.workloads import NETWORKS, SMALL


def results(workloads, device="Mesa 26.2.3", **medians):
    def row():
        engines = {OURS: 1.0, ORT_WEBGPU: 5.0, NCNN: 3.0, ORT_CPU: 0.1} | medians
        return Row("", {name: Measurement(device=device, median_ms=ms) for name, ms in engines.items()})

    return Results("", {}, {workload.name: row() for workload in workloads})


def outcome(found, target):
    (verdict,) = (verdict for verdict in targets.verdicts(found) if verdict.target.startswith(target))
    return verdict.outcome


class Judgement(unittest.TestCase):
    def test_the_ratio_is_against_the_faster_peer_on_the_device(self):
        self.assertEqual(results(NETWORKS).workloads["minilm"].advantage(), 3)
        self.assertEqual(results(NETWORKS, ncnn=None).workloads["minilm"].advantage(), 5)

    def test_one_slow_workload_misses_the_target(self):
        found = results(NETWORKS)
        self.assertEqual(outcome(found, "networks"), "pass")
        found.workloads["minilm"].engines[NCNN].median_ms = 2.9
        self.assertEqual(outcome(found, "networks"), "miss")

    def test_minilm_has_a_higher_target(self):
        self.assertEqual(outcome(results(NETWORKS), "MiniLM"), "miss")
        self.assertEqual(outcome(results(NETWORKS, ncnn=4.0), "MiniLM"), "pass")

    def test_our_provider_is_held_to_our_own_time_and_is_no_peer(self):
        for ms, expected in [(1.1, "pass"), (1.2, "miss"), (None, "not measured")]:
            found = results(NETWORKS, **{ORT_WNN: ms})
            self.assertEqual(outcome(found, "in ONNX Runtime"), expected)
            self.assertEqual(found.workloads["minilm"].advantage(), 3)

    def test_the_mean_is_a_target_of_its_own(self):
        found = results(SMALL, ncnn=1.5)
        self.assertEqual(outcome(found, "small workloads: each"), "pass")
        self.assertEqual(outcome(found, "small workloads: geometric"), "miss")

    def test_what_was_not_measured_does_not_pass(self):
        self.assertEqual(outcome(results(SMALL[1:]), "small workloads: each"), "incomplete")
        self.assertEqual(outcome(results(SMALL[1:]), "small workloads: geometric"), "not measured")
        self.assertEqual(outcome(results(NETWORKS, wnn=None), "networks"), "not measured")
        self.assertEqual(outcome(results(NETWORKS, ncnn=None), "networks"), "incomplete")

    def test_mesa_22_has_one_target(self):
        found = results(NETWORKS, device="Mesa 22.3.6", ncnn=1.1, **{ORT_WEBGPU: None})
        self.assertEqual([verdict.outcome for verdict in targets.verdicts(found)], ["pass"])

    def test_errors_are_relative_and_nan_is_wrong(self):
        expected = {"y": np.array([[1.0, -4.0]])}
        self.assertEqual(relative_error([np.array([2.0, -4.0])], expected), 0.25)
        self.assertEqual(relative_error([np.array([math.nan, -4.0])], expected), math.inf)
        self.assertEqual(relative_error([np.array([1.0])], expected), math.inf)

    def test_work_left_on_the_host_is_reported(self):
        found = results(NETWORKS)
        found.workloads["minilm"].engines[NCNN].on_host = {"MatMul": 12}
        self.assertIn("12 MatMul", "".join(report.notes(found)))


class EndToEnd(unittest.TestCase):
    def test_right_outputs_get_figures_and_wrong_ones_get_none(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)

            def run():
                command = [sys.executable, "-m", "bench", "layernorm", "--engines", f"{OURS},{ORT_CPU}"]
                command += ["--wnn", os.environ["WNN"], "--cache", name, "--output", name]
                status = subprocess.run([*command, "--rounds", "2", "--seconds", "0.01"]).returncode
                found = json.loads((folder / "results.json").read_text())
                return status, found["workloads"]["layernorm"]["engines"].values()

            status, engines = run()
            self.assertEqual((status, [len(found["rounds_ms"]) for found in engines]), (0, [2, 2]))
            self.assertIn("layer norm 128x384", ElementTree.parse(folder / "chart.svg").getroot().itertext())

            expected = folder / "layernorm.expected.npz"
            np.savez(expected, y=np.load(expected)["y"] * 1.1)
            status, engines = run()
            self.assertEqual((status, [found["median_ms"] for found in engines]), (1, [None, None]))
            self.assertTrue(all("off by" in found["failure"] for found in engines))
