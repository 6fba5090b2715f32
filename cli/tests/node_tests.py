"""Runs the node tests of the `onnx` package, and checks or rewrites the page that reports them.

It fails on a wrong answer, on a model that is imported and then does not run, and if fewer than 95% of
the cases that WebNN can express pass.
"""

import argparse
import re
import sys
import time
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from cases import Failed, Refused, Runner, storable
from onnx import TensorProto, numpy_helper
from onnx.backend.test.loader import load_model_tests
from onnx.reference import ReferenceEvaluator

PAGE = Path(__file__).parents[2] / "docs" / "onnx-operators.md"
WORKERS = 2
TYPES = {
    TensorProto.DataType.Value(name)
    for name in "FLOAT FLOAT16 INT32 UINT32 INT64 UINT64 INT8 UINT8 INT4 UINT4 BOOL".split()  # noqa: SIM905
}
# What WebNN has no means for. Any other operator counts against the importer if it is refused.
INEXPRESSIBLE = {
    "Random numbers": r"Bernoulli|Random\w+|Multinomial",
    "Operations on bits": r"Bit\w+|Pack|Unpack|DequantizePacked",
    "Shapes that depend on data": r"NonMaxSuppression|Unique|ImageDecoder",
    "Training and classical machine learning": r"ai\.onnx\.(ml|preview\.training)\..*|TfIdfVectorizer",
}
OTHER_TYPES = "Data types that WebNN lacks (float64, bfloat16, 16-bit and narrower types, strings)"
NOT_TENSORS = "Sequences and optionals as inputs or outputs"
ROUNDED = "it agrees only with the reference in float64"


def nodes_of(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from nodes_of(attribute.g)


def operator_of(node):
    return f"{node.domain}.{node.op_type}" if node.domain else node.op_type


def obstacle(case):
    """Why WebNN cannot express a case, judged by the case alone."""
    graph = case.model.graph
    ports = [port.type for port in [*graph.input, *graph.output]]
    if not all(port.HasField("tensor_type") for port in ports):
        return NOT_TENSORS
    nodes = list(nodes_of(graph))
    casts = {attribute.i for node in nodes for attribute in node.attribute if attribute.name == "to"}
    if not {port.tensor_type.elem_type for port in ports} | casts <= TYPES:
        return OTHER_TYPES
    if nodes[0].op_type == "Dropout" and len(nodes[0].input) == 3 and all(case.data_sets[0][0][1:]):
        return "Random numbers"
    for reason, pattern in INEXPRESSIBLE.items():
        if any(re.fullmatch(pattern, operator_of(node)) for node in nodes):
            return reason
    return None


def as_array(value):
    if isinstance(value, TensorProto):
        return numpy_helper.to_array(value)
    return value if isinstance(value, np.ndarray | np.generic) else np.zeros(0)


def compare(case, outputs, expected):
    for actual, wanted in zip(outputs, map(storable, map(as_array, expected)), strict=True):
        assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape), (actual, wanted)
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(actual, wanted, rtol=case.rtol, atol=case.atol)
        else:
            np.testing.assert_array_equal(actual, wanted)


def exact_outputs(case, inputs, expected):
    """What ONNX's reference gives in float64, in the types of `expected`."""
    wide = {name: x.astype(np.float64) if x.dtype.kind == "f" else x for name, x in inputs.items()}
    outputs = ReferenceEvaluator(case.model).run(None, wide)
    return [y.astype(as_array(like).dtype) for y, like in zip(outputs, expected, strict=True)]


def judge(runner, case):
    """One of "passed", "refused" and "wrong", and the reason."""
    reason = ""
    try:
        for arrays, expected in case.data_sets:
            names = [port.name for port in case.model.graph.input]
            inputs = dict(zip(names, map(as_array, arrays), strict=True))
            outputs = runner.run(case.model, inputs)
            try:
                compare(case, outputs, expected)
            except AssertionError:
                # A stored output may hold more of its maker's rounding error than the tolerance allows.
                compare(case, outputs, exact_outputs(case, inputs, expected))
                reason = ROUNDED
    except Refused as refusal:
        return "refused", str(refusal)
    except (AssertionError, Failed) as error:
        return "wrong", str(error)
    return "passed", reason


def run_all(program, cases, verbose):
    pending, results = iter(cases), {}

    def work():
        runner = Runner(program)
        for case in pending:
            start = time.monotonic()
            verdict, reason = results[case.name] = judge(runner, case)
            if verbose or verdict == "wrong":
                scope = "" if obstacle(case) is None else " (inexpressible)"
                seconds = time.monotonic() - start
                print(
                    f"{verdict}{scope} {case.name} {seconds:.2f}s {' '.join(reason.split())[:500]}",
                    flush=True,
                )
        runner.close()

    with ThreadPoolExecutor(WORKERS) as pool:
        for worker in [pool.submit(work) for _ in range(WORKERS)]:
            worker.result()
    return results


def table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def page(cases, results):
    """The report, and the share of the expressible cases that pass."""
    groups, unsupported, refusals = defaultdict(Counter), set(), defaultdict(Counter)
    for case in cases:
        verdict, reason = results[case.name]
        groups[obstacle(case)][verdict] += 1
        for operator, cause in set(re.findall(r'^  (\S+) ".*?: (.*)', reason, re.MULTILINE)):
            if cause == "unsupported operator":
                unsupported.add(operator)
            if obstacle(case) is None:
                refusals[operator][cause] += 1
    tested = {operator_of(node) for case in cases for node in nodes_of(case.model.graph)}
    share = groups[None]["passed"] / groups[None].total()

    def row(title, counts):
        return [title, counts.total(), counts["passed"], counts["refused"], counts["wrong"]]

    counts = [row("**WebNN can express**", groups[None])]
    counts += [row(title, groups[title]) for title in sorted(filter(None, groups))]
    causes = [[name, *cause] for name in sorted(refusals) for cause in sorted(refusals[name].items())]
    rounded = sorted(name for name, (_, reason) in results.items() if reason == ROUNDED)
    text = f"""# ONNX operators

The results of the {len(cases)} node tests of `onnx` {onnx.__version__}, at their own tolerances, on Mesa's \
software driver.
An input that fixes a shape is made a constant. **{share:.1%}** of the cases that WebNN can express pass.
[Importing ONNX models](onnx.md) has the operators that these tests leave out.

This page is generated: `python cli/tests/node_tests.py build/run-cases --write` refreshes it.

{table(["Cases", "Total", "Passed", "Refused", "Wrong"], counts)}

These cases store a rounding error that exceeds their own tolerance, and pass against ONNX's reference in
float64 instead: {", ".join(rounded)}.

## Refused, though WebNN could express it

{table(["Operator", "Message", "Cases"], causes)}

## Operators that are imported

{", ".join(sorted(tested - unsupported))}.

## Operators that are not supported

{", ".join(sorted(unsupported))}.
"""
    return text, share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the run-cases program")
    parser.add_argument("--only", metavar="REGEX", help="run these cases, report each, and leave the page")
    parser.add_argument("--write", action="store_true", help="rewrite the page")
    arguments = parser.parse_args()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = [case for case in load_model_tests(kind="node") if re.search(arguments.only or "", case.name)]
    results = run_all(arguments.program, cases, verbose=arguments.only is not None)
    verdicts = Counter(verdict for verdict, _ in results.values())
    print(dict(verdicts))
    if verdicts["wrong"] or not cases:
        sys.exit("there must be cases, and no wrong answer")
    if arguments.only is None:
        text, share = page(cases, results)
        if share < 0.95:
            sys.exit(f"only {share:.1%} of the expressible cases pass")
        if arguments.write:
            PAGE.write_text(text)
        elif PAGE.read_text() != text:
            sys.exit(f"{PAGE} is out of date; refresh it with --write")


if __name__ == "__main__":
    main()
