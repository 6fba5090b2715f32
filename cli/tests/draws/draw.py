"""The random choices that make one node."""

import functools
import zlib
from dataclasses import dataclass

import numpy as np
import onnx
from cases import CONTRIBUTED, node_model
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

FIRST_OPSET = 7
TYPES = {"float": "float32", "float16": "float16", "bool": "bool"} | {
    f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 32, 64)
}
GENERATORS = {}


def draws(names, domain=""):
    """Registers a function from a `Draw` to a `Case`, for the operators that `names` lists."""

    def register(generator):
        GENERATORS.update({f"{domain}.{name}".lstrip("."): generator for name in names.split()})
        return generator

    return register


def contributed(names):
    return draws(names, CONTRIBUTED)


@functools.cache
def schemas():
    """Every version of each operator that ONNX Runtime knows, the oldest first."""
    found = {}
    for schema in sorted(get_all_operator_schema(), key=lambda schema: schema.since_version):
        found.setdefault((schema.domain, schema.name), []).append(schema)
    return found


@dataclass
class Case:
    model: onnx.ModelProto
    inputs: dict
    # As a share of the largest expected value. By default it goes by the data type.
    tolerance: float | None = None
    # The share of quantised results that may fall on the other side of a tie.
    ties: float = 0


class Draw:
    """Picks a version of an operator, and then whatever its generator asks for."""

    def __init__(self, operator, seed):
        self.seed = seed
        self.random = np.random.default_rng([zlib.crc32(operator.encode()), seed])
        self.domain, _, self.op = operator.rpartition(".")
        self.versions = schemas()[self.domain, self.op]
        opsets = {max(each.since_version, FIRST_OPSET) for each in self.versions if not each.deprecated}
        self.opset = 21 if self.domain else self.pick(*sorted(opsets))
        self.schema = [each for each in self.versions if each.since_version <= self.opset][-1]

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def maybe(self, value, probability=0.5):
        return value if self.chance(probability) else None

    def flag(self):
        return self.pick(None, 0, 1, 1)

    def int(self, least, most):
        return int(self.random.integers(least, most + 1))

    def ints(self, least, most, count):
        return [self.int(least, most) for _ in range(count)]

    def float(self, least, most):
        return float(np.float32(self.random.uniform(least, most)))

    def shape(self, least=0, most=4, empty=0.04):
        """A shape whose rank is from `least` to `most`. Each size is 0 with the probability `empty`."""
        return [0 if self.chance(empty) else self.int(1, 5) for _ in range(self.int(least, most))]

    def broadcastable(self, shape):
        return [1 if self.chance(0.3) else size for size in shape[self.pick(0, self.int(0, len(shape))) :]]

    def either_end(self, axis, rank):
        return axis - rank if self.opset >= 11 and self.chance(0.4) else axis

    def axis(self, rank):
        return self.either_end(self.int(0, rank - 1), rank)

    def axes(self, rank, least=1):
        chosen = self.random.permutation(rank)[: self.int(min(least, rank), rank)]
        return [self.either_end(int(axis), rank) for axis in chosen]

    def dtype(self, position=0):
        """One of the types that both WebNN and this input have, most often float32."""
        name = self.schema.inputs[position].typeStr
        constraints = {each.type_param_str: each.allowed_type_strs for each in self.schema.type_constraints}
        allowed = [TYPES[each] for each in TYPES if f"tensor({each})" in constraints.get(name, [name])]
        return np.dtype("float32" if "float32" in allowed and self.chance(0.4) else self.pick(*allowed))

    def array(self, shape, dtype=np.float32, scale=1):
        """Normal floats, 8-bit integers over their whole range, or small wider ones."""
        dtype = np.dtype(dtype)
        if dtype.kind == "f":
            return np.asarray(self.random.standard_normal(shape) * scale, dtype)
        if dtype.kind == "b":
            return np.asarray(self.random.random(shape) < 0.5)
        limits = np.iinfo(dtype)
        bound = 255 if dtype.itemsize == 1 else 20
        return self.between(max(limits.min, -bound), min(limits.max, bound), shape, dtype)

    def between(self, least, most, shape=(), dtype=np.float32):
        if np.dtype(dtype).kind == "f":
            return np.asarray(self.random.uniform(least, most, shape), dtype)
        return np.asarray(self.random.integers(least, most + 1, shape), dtype)

    def tensor(self, least=0, most=4, empty=0.04):
        """A value for the first input."""
        return self.array(self.shape(least, most, empty), self.dtype())

    def spiked(self, x, *more):
        """Floats with some zeros, infinities and NaNs among them."""
        if x.dtype.kind != "f" or self.chance():
            return x
        special = self.random.choice([0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, *more], x.shape)
        return np.where(self.random.random(x.shape) < 0.3, special, x).astype(x.dtype)

    def node(self, *arrays, outputs=1, constant=(), tolerance=None, ties=0, **named):
        """The node. A name is an input or an attribute, as this version has it, or else is left out.

        Each input but the first is an initializer half of the time, and always if it is in `constant`.
        """
        inputs, attributes = list(arrays), {}
        positions = {each.name: position for position, each in enumerate(self.schema.inputs)}
        for name, value in named.items():
            known = (name in s.attributes or any(i.name == name for i in s.inputs) for s in self.versions)
            assert any(known), f"{self.op} has no {name}"
            if value is not None and name in positions:
                inputs += [None] * (positions[name] + 1 - len(inputs))
                inputs[positions[name]] = np.array(value, np.int64) if type(value) in (list, int) else value
            elif value is not None and name in self.schema.attributes:
                attributes[name] = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        while inputs[-1] is None:
            inputs.pop()
        fed = [n for n in range(len(inputs)) if n not in constant and (n == 0 or self.chance())]
        options = {"fed": fed, "outputs": outputs, "opset": self.opset, "domain": self.domain}
        return Case(*node_model(self.op, inputs, attributes, **options), tolerance, ties)
