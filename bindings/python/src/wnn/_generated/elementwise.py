"""Generated from the sources in ffi/ by `make header`."""

from .._operand import Operand, OperandSource
from . import enums


class Elementwise(OperandSource):
    def add(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a + b`. The operands of this and every other binary operator broadcast together."""
        return self._operand("wnnGraphBuilderAdd", a, b, label=label)

    def sub(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a - b`."""
        return self._operand("wnnGraphBuilderSub", a, b, label=label)

    def mul(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a * b`."""
        return self._operand("wnnGraphBuilderMul", a, b, label=label)

    def div(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a / b`. Integers round toward zero."""
        return self._operand("wnnGraphBuilderDiv", a, b, label=label)

    def max(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """The greater of `a` and `b`."""
        return self._operand("wnnGraphBuilderMax", a, b, label=label)

    def min(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """The lesser of `a` and `b`."""
        return self._operand("wnnGraphBuilderMin", a, b, label=label)

    def pow(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a` to the power of `b`."""
        return self._operand("wnnGraphBuilderPow", a, b, label=label)

    def equal(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a == b`, as uint8."""
        return self._operand("wnnGraphBuilderEqual", a, b, label=label)

    def not_equal(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a != b`, as uint8."""
        return self._operand("wnnGraphBuilderNotEqual", a, b, label=label)

    def greater(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a > b`, as uint8."""
        return self._operand("wnnGraphBuilderGreater", a, b, label=label)

    def greater_or_equal(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a >= b`, as uint8."""
        return self._operand("wnnGraphBuilderGreaterOrEqual", a, b, label=label)

    def lesser(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a < b`, as uint8."""
        return self._operand("wnnGraphBuilderLesser", a, b, label=label)

    def lesser_or_equal(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """`a <= b`, as uint8."""
        return self._operand("wnnGraphBuilderLesserOrEqual", a, b, label=label)

    def logical_not(self, a: Operand, *, label: str = "") -> Operand:
        """1 where the uint8 `a` is 0, and 0 elsewhere."""
        return self._operand("wnnGraphBuilderLogicalNot", a, label=label)

    def logical_and(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """1 where neither uint8 operand is 0, and 0 elsewhere."""
        return self._operand("wnnGraphBuilderLogicalAnd", a, b, label=label)

    def logical_or(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """1 where either uint8 operand is not 0, and 0 elsewhere."""
        return self._operand("wnnGraphBuilderLogicalOr", a, b, label=label)

    def logical_xor(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """1 where exactly one uint8 operand is not 0, and 0 elsewhere."""
        return self._operand("wnnGraphBuilderLogicalXor", a, b, label=label)

    def is_nan(self, a: Operand, *, label: str = "") -> Operand:
        """Whether each element is NaN, as uint8."""
        return self._operand("wnnGraphBuilderIsNaN", a, label=label)

    def is_infinite(self, a: Operand, *, label: str = "") -> Operand:
        """Whether each element is infinite, as uint8."""
        return self._operand("wnnGraphBuilderIsInfinite", a, label=label)

    def where(
        self,
        condition: Operand,
        true_value: Operand,
        false_value: Operand,
        *,
        label: str = "",
    ) -> Operand:
        """`condition ? trueValue : falseValue`. The condition is uint8, and all three broadcast together."""
        return self._operand("wnnGraphBuilderWhere", condition, true_value, false_value, label=label)

    def abs(self, input: Operand, *, label: str = "") -> Operand:
        """The absolute value."""
        return self._operand("wnnGraphBuilderAbs", input, label=label)

    def ceil(self, input: Operand, *, label: str = "") -> Operand:
        """Rounds up."""
        return self._operand("wnnGraphBuilderCeil", input, label=label)

    def cos(self, input: Operand, *, label: str = "") -> Operand:
        """The cosine."""
        return self._operand("wnnGraphBuilderCos", input, label=label)

    def erf(self, input: Operand, *, label: str = "") -> Operand:
        """The error function."""
        return self._operand("wnnGraphBuilderErf", input, label=label)

    def exp(self, input: Operand, *, label: str = "") -> Operand:
        """e to the power of `input`."""
        return self._operand("wnnGraphBuilderExp", input, label=label)

    def floor(self, input: Operand, *, label: str = "") -> Operand:
        """Rounds down."""
        return self._operand("wnnGraphBuilderFloor", input, label=label)

    def identity(self, input: Operand, *, label: str = "") -> Operand:
        """A copy, through which an input or a constant can be an output."""
        return self._operand("wnnGraphBuilderIdentity", input, label=label)

    def log(self, input: Operand, *, label: str = "") -> Operand:
        """The natural logarithm."""
        return self._operand("wnnGraphBuilderLog", input, label=label)

    def neg(self, input: Operand, *, label: str = "") -> Operand:
        """`-input`."""
        return self._operand("wnnGraphBuilderNeg", input, label=label)

    def reciprocal(self, input: Operand, *, label: str = "") -> Operand:
        """`1 / input`."""
        return self._operand("wnnGraphBuilderReciprocal", input, label=label)

    def round_even(self, input: Operand, *, label: str = "") -> Operand:
        """Rounds to the nearest integer, and ties to the even one."""
        return self._operand("wnnGraphBuilderRoundEven", input, label=label)

    def sign(self, input: Operand, *, label: str = "") -> Operand:
        """-1, 0 or 1, by the sign of `input`."""
        return self._operand("wnnGraphBuilderSign", input, label=label)

    def sin(self, input: Operand, *, label: str = "") -> Operand:
        """The sine."""
        return self._operand("wnnGraphBuilderSin", input, label=label)

    def sqrt(self, input: Operand, *, label: str = "") -> Operand:
        """The square root."""
        return self._operand("wnnGraphBuilderSqrt", input, label=label)

    def tan(self, input: Operand, *, label: str = "") -> Operand:
        """The tangent."""
        return self._operand("wnnGraphBuilderTan", input, label=label)

    def clamp(
        self,
        input: Operand,
        *,
        min_value: float | None = None,
        max_value: float | None = None,
        label: str = "",
    ) -> Operand:
        """Limits each element to the bounds in the options."""
        return self._operand(
            "wnnGraphBuilderClamp",
            input,
            min_value=min_value,
            max_value=max_value,
            label=label,
        )

    def elu(self, input: Operand, *, alpha: float = 1, label: str = "") -> Operand:
        """`x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""
        return self._operand("wnnGraphBuilderElu", input, alpha=alpha, label=label)

    def gelu(self, input: Operand, *, label: str = "") -> Operand:
        """`x * (1 + erf(x / sqrt(2))) / 2`."""
        return self._operand("wnnGraphBuilderGelu", input, label=label)

    def hard_sigmoid(
        self,
        input: Operand,
        *,
        alpha: float = 0.2,
        beta: float = 0.5,
        label: str = "",
    ) -> Operand:
        """`alpha * x + beta`, limited to 0 and 1."""
        return self._operand("wnnGraphBuilderHardSigmoid", input, alpha=alpha, beta=beta, label=label)

    def hard_swish(self, input: Operand, *, label: str = "") -> Operand:
        """`x * max(0, min(6, x + 3)) / 6`."""
        return self._operand("wnnGraphBuilderHardSwish", input, label=label)

    def leaky_relu(self, input: Operand, *, alpha: float = 0.01, label: str = "") -> Operand:
        """`x` where it is positive, and `alpha * x` elsewhere."""
        return self._operand("wnnGraphBuilderLeakyRelu", input, alpha=alpha, label=label)

    def linear(self, input: Operand, *, alpha: float = 1, beta: float = 0, label: str = "") -> Operand:
        """`alpha * x + beta`."""
        return self._operand("wnnGraphBuilderLinear", input, alpha=alpha, beta=beta, label=label)

    def prelu(self, input: Operand, slope: Operand, *, label: str = "") -> Operand:
        """`input` where it is positive, and `slope * input` elsewhere."""
        return self._operand("wnnGraphBuilderPrelu", input, slope, label=label)

    def relu(self, input: Operand, *, label: str = "") -> Operand:
        """`max(0, x)`."""
        return self._operand("wnnGraphBuilderRelu", input, label=label)

    def sigmoid(self, input: Operand, *, label: str = "") -> Operand:
        """`1 / (1 + exp(-x))`."""
        return self._operand("wnnGraphBuilderSigmoid", input, label=label)

    def softplus(self, input: Operand, *, label: str = "") -> Operand:
        """`log(1 + exp(x))`."""
        return self._operand("wnnGraphBuilderSoftplus", input, label=label)

    def softsign(self, input: Operand, *, label: str = "") -> Operand:
        """`x / (1 + abs(x))`."""
        return self._operand("wnnGraphBuilderSoftsign", input, label=label)

    def tanh(self, input: Operand, *, label: str = "") -> Operand:
        """The hyperbolic tangent."""
        return self._operand("wnnGraphBuilderTanh", input, label=label)

    def cast(self, input: Operand, data_type: enums.OperandDataType, *, label: str = "") -> Operand:
        """Converts each element to the data type."""
        return self._operand("wnnGraphBuilderCast", input, data_type, label=label)

    def quantize_linear(
        self,
        input: Operand,
        scale: Operand,
        zero_point: Operand,
        *,
        label: str = "",
    ) -> Operand:
        """`roundEven(input / scale) + zeroPoint`, saturated to the data type of `zeroPoint`. Each element
        of `scale` and `zeroPoint` serves one block of the input."""
        return self._operand("wnnGraphBuilderQuantizeLinear", input, scale, zero_point, label=label)

    def dequantize_linear(
        self,
        input: Operand,
        scale: Operand,
        zero_point: Operand,
        *,
        label: str = "",
    ) -> Operand:
        """`(input - zeroPoint) * scale`, in the data type of `scale`. Each element of `scale` and
        `zeroPoint` serves one block of the input."""
        return self._operand("wnnGraphBuilderDequantizeLinear", input, scale, zero_point, label=label)
