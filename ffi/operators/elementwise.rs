//! Operators that compute each element from the elements at the same position.

use webnn_core::graph;

use super::convert::WNNOperatorOptions;
use crate::abi::Unchecked;
use crate::operand::{WNNNumber, WNNOperand, WNNOperandDataType};

options! {
    /// The options of wnnGraphBuilderClamp().
    #[mirrors(graph::ClampOptions)]
    pub struct WNNClampOptions {
        /// No lower bound if absent.
        min_value: WNNNumber,
        /// No upper bound if absent.
        max_value: WNNNumber,
    }

    /// The options of wnnGraphBuilderElu().
    #[mirrors(graph::EluOptions)]
    pub struct WNNEluOptions {
        #[cfg_attr(codegen, default(1))]
        alpha: f64,
    }

    /// The options of wnnGraphBuilderHardSigmoid().
    #[mirrors(graph::HardSigmoidOptions)]
    pub struct WNNHardSigmoidOptions {
        #[cfg_attr(codegen, default(0.2))]
        alpha: f64,
        #[cfg_attr(codegen, default(0.5))]
        beta: f64,
    }

    /// The options of wnnGraphBuilderLeakyRelu().
    #[mirrors(graph::LeakyReluOptions)]
    pub struct WNNLeakyReluOptions {
        #[cfg_attr(codegen, default(0.01))]
        alpha: f64,
    }

    /// The options of wnnGraphBuilderLinear().
    #[mirrors(graph::LinearOptions)]
    pub struct WNNLinearOptions {
        #[cfg_attr(codegen, default(1))]
        alpha: f64,
        #[cfg_attr(codegen, default(0))]
        beta: f64,
    }
}

operators! {
    /// `a + b`. The operands of this and every other binary operator broadcast together.
    fn wnnGraphBuilderAdd(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = add;
    /// `a - b`.
    fn wnnGraphBuilderSub(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = sub;
    /// `a * b`.
    fn wnnGraphBuilderMul(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = mul;
    /// `a / b`. Integers round toward zero.
    fn wnnGraphBuilderDiv(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = div;
    /// The greater of `a` and `b`.
    fn wnnGraphBuilderMax(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = max;
    /// The lesser of `a` and `b`.
    fn wnnGraphBuilderMin(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = min;
    /// `a` to the power of `b`.
    fn wnnGraphBuilderPow(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = pow;
    /// `a == b`, as uint8.
    fn wnnGraphBuilderEqual(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = equal;
    /// `a != b`, as uint8.
    fn wnnGraphBuilderNotEqual(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = not_equal;
    /// `a > b`, as uint8.
    fn wnnGraphBuilderGreater(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = greater;
    /// `a >= b`, as uint8.
    fn wnnGraphBuilderGreaterOrEqual(
        a: WNNOperand,
        b: WNNOperand,
        options: WNNOperatorOptions,
    ) = greater_or_equal;
    /// `a < b`, as uint8.
    fn wnnGraphBuilderLesser(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = lesser;
    /// `a <= b`, as uint8.
    fn wnnGraphBuilderLesserOrEqual(
        a: WNNOperand,
        b: WNNOperand,
        options: WNNOperatorOptions,
    ) = lesser_or_equal;
    /// 1 where the uint8 `a` is 0, and 0 elsewhere.
    fn wnnGraphBuilderLogicalNot(a: WNNOperand, options: WNNOperatorOptions) = logical_not;
    /// 1 where neither uint8 operand is 0, and 0 elsewhere.
    fn wnnGraphBuilderLogicalAnd(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = logical_and;
    /// 1 where either uint8 operand is not 0, and 0 elsewhere.
    fn wnnGraphBuilderLogicalOr(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = logical_or;
    /// 1 where exactly one uint8 operand is not 0, and 0 elsewhere.
    fn wnnGraphBuilderLogicalXor(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = logical_xor;
    /// Whether each element is NaN, as uint8.
    fn wnnGraphBuilderIsNaN(a: WNNOperand, options: WNNOperatorOptions) = is_nan;
    /// Whether each element is infinite, as uint8.
    fn wnnGraphBuilderIsInfinite(a: WNNOperand, options: WNNOperatorOptions) = is_infinite;
    /// `condition ? trueValue : falseValue`. The condition is uint8, and all three broadcast together.
    fn wnnGraphBuilderWhere(
        condition: WNNOperand,
        true_value: WNNOperand,
        false_value: WNNOperand,
        options: WNNOperatorOptions,
    ) = where_;
    /// The absolute value.
    fn wnnGraphBuilderAbs(input: WNNOperand, options: WNNOperatorOptions) = abs;
    /// Rounds up.
    fn wnnGraphBuilderCeil(input: WNNOperand, options: WNNOperatorOptions) = ceil;
    /// The cosine.
    fn wnnGraphBuilderCos(input: WNNOperand, options: WNNOperatorOptions) = cos;
    /// The error function.
    fn wnnGraphBuilderErf(input: WNNOperand, options: WNNOperatorOptions) = erf;
    /// e to the power of `input`.
    fn wnnGraphBuilderExp(input: WNNOperand, options: WNNOperatorOptions) = exp;
    /// Rounds down.
    fn wnnGraphBuilderFloor(input: WNNOperand, options: WNNOperatorOptions) = floor;
    /// A copy, through which an input or a constant can be an output.
    fn wnnGraphBuilderIdentity(input: WNNOperand, options: WNNOperatorOptions) = identity;
    /// The natural logarithm.
    fn wnnGraphBuilderLog(input: WNNOperand, options: WNNOperatorOptions) = log;
    /// `-input`.
    fn wnnGraphBuilderNeg(input: WNNOperand, options: WNNOperatorOptions) = neg;
    /// `1 / input`.
    fn wnnGraphBuilderReciprocal(input: WNNOperand, options: WNNOperatorOptions) = reciprocal;
    /// Rounds to the nearest integer, and ties to the even one.
    fn wnnGraphBuilderRoundEven(input: WNNOperand, options: WNNOperatorOptions) = round_even;
    /// -1, 0 or 1, by the sign of `input`.
    fn wnnGraphBuilderSign(input: WNNOperand, options: WNNOperatorOptions) = sign;
    /// The sine.
    fn wnnGraphBuilderSin(input: WNNOperand, options: WNNOperatorOptions) = sin;
    /// The square root.
    fn wnnGraphBuilderSqrt(input: WNNOperand, options: WNNOperatorOptions) = sqrt;
    /// The tangent.
    fn wnnGraphBuilderTan(input: WNNOperand, options: WNNOperatorOptions) = tan;
    /// Limits each element to the bounds in the options.
    fn wnnGraphBuilderClamp(input: WNNOperand, options: WNNClampOptions) = clamp;
    /// `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere.
    fn wnnGraphBuilderElu(input: WNNOperand, options: WNNEluOptions) = elu;
    /// `x * (1 + erf(x / sqrt(2))) / 2`.
    fn wnnGraphBuilderGelu(input: WNNOperand, options: WNNOperatorOptions) = gelu;
    /// `alpha * x + beta`, limited to 0 and 1.
    fn wnnGraphBuilderHardSigmoid(input: WNNOperand, options: WNNHardSigmoidOptions) = hard_sigmoid;
    /// `x * max(0, min(6, x + 3)) / 6`.
    fn wnnGraphBuilderHardSwish(input: WNNOperand, options: WNNOperatorOptions) = hard_swish;
    /// `x` where it is positive, and `alpha * x` elsewhere.
    fn wnnGraphBuilderLeakyRelu(input: WNNOperand, options: WNNLeakyReluOptions) = leaky_relu;
    /// `alpha * x + beta`.
    fn wnnGraphBuilderLinear(input: WNNOperand, options: WNNLinearOptions) = linear;
    /// `input` where it is positive, and `slope * input` elsewhere.
    fn wnnGraphBuilderPrelu(input: WNNOperand, slope: WNNOperand, options: WNNOperatorOptions) = prelu;
    /// `max(0, x)`.
    fn wnnGraphBuilderRelu(input: WNNOperand, options: WNNOperatorOptions) = relu;
    /// `1 / (1 + exp(-x))`.
    fn wnnGraphBuilderSigmoid(input: WNNOperand, options: WNNOperatorOptions) = sigmoid;
    /// `log(1 + exp(x))`.
    fn wnnGraphBuilderSoftplus(input: WNNOperand, options: WNNOperatorOptions) = softplus;
    /// `x / (1 + abs(x))`.
    fn wnnGraphBuilderSoftsign(input: WNNOperand, options: WNNOperatorOptions) = softsign;
    /// The hyperbolic tangent.
    fn wnnGraphBuilderTanh(input: WNNOperand, options: WNNOperatorOptions) = tanh;
    /// Converts each element to the data type.
    fn wnnGraphBuilderCast(
        input: WNNOperand,
        data_type: Unchecked<WNNOperandDataType>,
        options: WNNOperatorOptions,
    ) = cast;
    /// `roundEven(input / scale) + zeroPoint`, saturated to the data type of `zeroPoint`. Each element of
    /// `scale` and `zeroPoint` serves one block of the input.
    fn wnnGraphBuilderQuantizeLinear(
        input: WNNOperand,
        scale: WNNOperand,
        zero_point: WNNOperand,
        options: WNNOperatorOptions,
    ) = quantize_linear;
    /// `(input - zeroPoint) * scale`, in the data type of `scale`. Each element of `scale` and `zeroPoint`
    /// serves one block of the input.
    fn wnnGraphBuilderDequantizeLinear(
        input: WNNOperand,
        scale: WNNOperand,
        zero_point: WNNOperand,
        options: WNNOperatorOptions,
    ) = dequantize_linear;
}
