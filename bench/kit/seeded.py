"""Models and inputs whose large arrays are made from a seed, so that the kit need not hold them."""

import ast
import json
import math
import random
import shutil
import struct
import zipfile
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

#: The letter that `struct` has for each of NumPy's types.
_FORMATS = {"<f4": "f", "<f2": "e", "<i8": "q", "<i4": "i", "|i1": "b", "|u1": "B"}
#: An array repeats after this many elements. It is a prime, so that no two rows start alike.
_PERIOD = 65521
_SAMPLES = 2048


@cache
def _noise() -> list[float]:
    """Uniform, with a deviation of 1. Python promises this sequence in all its versions."""
    source = random.Random(0)
    return [(source.random() - 0.5) * math.sqrt(12) for _ in range(_PERIOD)]


@dataclass(frozen=True)
class Recipe:
    """An array of random elements."""

    dtype: str
    shape: list[int]
    mean: float
    deviation: float
    #: Integers are kept within these bounds.
    bounds: list[int] | None = None

    def make(self, seed: int) -> bytes:
        count, start = math.prod(self.shape), seed * 7919 % _PERIOD
        noise = (_noise()[start:] + _noise()[:start])[:count]
        values = [self.mean + self.deviation * each for each in noise]
        if self.bounds:
            values = [min(max(round(each), self.bounds[0]), self.bounds[1]) for each in values]
        letter = _FORMATS[self.dtype]
        period = struct.pack(f"<{len(values)}{letter}", *values)
        return (period * math.ceil(count / len(values)))[: count * struct.calcsize(f"<{letter}")]


@dataclass(frozen=True)
class Model:
    """NAME.onnx lacks its weights, and NAME.json holds this."""

    name: str
    #: In the order in which they stand in NAME.weights.
    weights: list[Recipe]
    inputs: dict[str, Recipe]
    #: What `samples` takes from each output of ONNX Runtime's CPU provider.
    expected: dict[str, list[float]]

    @staticmethod
    def load(folder: Path, name: str) -> "Model":
        stored = json.loads((folder / f"{name}.json").read_text())
        inputs = {port: Recipe(**recipe) for port, recipe in stored["inputs"].items()}
        return Model(name, [Recipe(**recipe) for recipe in stored["weights"]], inputs, stored["expected"])

    def save(self, folder: Path) -> None:
        (folder / f"{self.name}.json").write_text(json.dumps(asdict(self)))

    def unpack(self, folder: Path, target: Path) -> tuple[Path, Path]:
        """Writes the whole model and its inputs into `target`, and returns their paths."""
        with (target / f"{self.name}.weights").open("wb") as file:
            file.writelines(recipe.make(seed) for seed, recipe in enumerate(self.weights))
        inputs = target / f"{self.name}.in.npz"
        with zipfile.ZipFile(inputs, "w") as archive:
            for seed, (port, recipe) in enumerate(self.inputs.items(), len(self.weights)):
                archive.writestr(f"{port}.npy", _npy_header(recipe) + recipe.make(seed))
        return Path(shutil.copy(folder / f"{self.name}.onnx", target)), inputs


def _npy_header(recipe: Recipe) -> bytes:
    text = repr({"descr": recipe.dtype, "fortran_order": False, "shape": tuple(recipe.shape)}) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode()


def samples(path: Path) -> dict[str, list[float]]:
    """Elements from all over each array of an .npz file, the last among them."""
    found = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            data = archive.read(member)
            start = 10 + struct.unpack_from("<H", data, 8)[0]
            header = ast.literal_eval(data[10:start].decode())
            element, count = struct.Struct(f"<{_FORMATS[header['descr']]}"), math.prod(header["shape"])
            source = random.Random(count)
            drawn = [*(int(source.random() * count) for _ in range(_SAMPLES - 1)), count - 1]
            positions = range(count) if count <= _SAMPLES else drawn
            values = [element.unpack_from(data, start + at * element.size)[0] for at in positions]
            found[member.removesuffix(".npy")] = values
    return found


def relative_error(actual: dict[str, list[float]], expected: dict[str, list[float]]) -> float:
    """The largest difference as a share of the largest expected magnitude. Infinite for a NaN."""
    errors: list[float] = []
    for name, values in expected.items():
        if len(actual.get(name, [])) != len(values):
            return math.inf
        largest = max(map(abs, values))
        errors += [abs(a - b) / largest for a, b in zip(actual[name], values, strict=True)]
    return math.inf if any(map(math.isnan, errors)) else max(errors)
