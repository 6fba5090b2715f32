"""Fills the corpus of the `onnx` target from the node tests of the `onnx` package."""

from pathlib import Path

import numpy as np
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests


def main() -> None:
    corpus = Path(__file__).parent / "corpus" / "onnx"
    corpus.mkdir(parents=True, exist_ok=True)
    for case in load_model_tests(kind="node"):
        if case.model is None or not case.data_sets:
            continue
        graph = case.model.graph
        # Small inputs are usually sizes and axes, which the fuzzer can change only if they are in the file.
        for port, value in list(zip(graph.input, case.data_sets[0][0], strict=False))[1:]:
            if isinstance(value, np.ndarray | np.generic) and value.size <= 8:
                graph.initializer.append(numpy_helper.from_array(np.asarray(value), port.name))
        if case.model.ByteSize() < 2000:
            (corpus / case.name).write_bytes(case.model.SerializeToString())


if __name__ == "__main__":
    main()
