//! Operators whose inputs, and mostly also whose results, are quantised to 8 bits.

use super::integer::aligned;
use super::{Quantized, saturated};
use crate::fault::{Result, ensure};
use crate::model::ElementType::{self, Float32};
use crate::ops::Operator::{self, One};
use crate::ops::activation::leaky_relu;
use crate::ops::window::channels_first;
use crate::ops::{Call, convolution, pooling};
use crate::tensor::Tensor;

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "DynamicQuantizeMatMul" => One(|call| {
            let product = Quantized::from_range(call.input(0)?)?.matmul(Quantized::at(call, [1, 2, 3])?)?;
            product.add_optional(call.optional(4)?)
        }),
        "MatMulIntegerToFloat" => One(|call| {
            let product = Quantized::at(call, [0, 2, 4])?.matmul(Quantized::at(call, [1, 3, 5])?)?;
            product.cast(call.input(2)?.element_type())?.add_optional(call.optional(6)?)
        }),
        "QGemm" => One(gemm),
        "QLinearAdd" => One(add),
        "QLinearAveragePool" => One(average_pool),
        "QLinearConcat" => One(concat),
        "QLinearGlobalAveragePool" => One(global_average_pool),
        "QLinearLeakyRelu" => One(|call| unary(call, |x| leaky_relu(x, call.float("alpha", 0.01)?))),
        "QLinearMul" => One(multiply),
        "QLinearReduceMean" => One(|call| unary(call, |x| mean(call, x))),
        "QLinearSigmoid" => One(|call| unary(call, Tensor::sigmoid)),
        "QLinearSoftmax" => One(softmax),
        "QLinearWhere" => One(|call| {
            let y = call.input(0)?.select(operand(call, 1)?.real()?, operand(call, 4)?.real()?)?;
            Grid::new(call, 7, 1)?.quantize(y)
        }),
        _ => return None,
    })
}

/// The input `first`, with the scale and the zero point that follow it.
fn operand<'g>(call: &Call<'g>, first: usize) -> Result<Quantized<'g>> {
    Quantized::at(call, [first, first + 1, first + 2])
}

/// How a result is quantised.
struct Grid<'g> {
    element_type: ElementType,
    scale: Tensor<'g>,
    /// As float32.
    zero_point: Tensor<'g>,
}

impl<'g> Grid<'g> {
    /// From the input `scale` and the next. Without a zero point, the type is that of the input `like`.
    fn new(call: &Call<'g>, scale: usize, like: usize) -> Result<Self> {
        let Quantized { scale, zero_point, .. } = Quantized::at(call, [like, scale, scale + 1])?;
        // Only QLinearMatMul may have lists, which are for rows.
        let shaped = |x: Tensor<'g>| match x.shape() {
            _ if x.is_single() => x.reshape(&[]),
            [_] => x.unsqueeze(1),
            _ => Ok(x),
        };
        let element_type = zero_point.element_type();
        Ok(Self { element_type, scale: shaped(scale)?, zero_point: shaped(zero_point)?.cast(Float32)? })
    }

    fn quantize(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        self.round(x.div(self.scale)?)
    }

    /// Requantises integer `sums`, each of which counts multiples of `unit`.
    fn rescale(&self, sums: Tensor<'g>, unit: Tensor<'g>) -> Result<Tensor<'g>> {
        self.round(sums.cast(Float32)?.mul(unit.div(self.scale)?)?)
    }

    /// Quantises a number of steps from zero.
    fn round(&self, steps: Tensor<'g>) -> Result<Tensor<'g>> {
        self.store(steps.round_even()?.add(self.zero_point)?)
    }

    /// As [`Self::round`], but a tie goes to the even result, and not to the even number of steps.
    fn round_to_even_level(&self, steps: Tensor<'g>) -> Result<Tensor<'g>> {
        self.store(steps.add(self.zero_point)?.round_even()?)
    }

    fn store(&self, levels: Tensor<'g>) -> Result<Tensor<'g>> {
        saturated(levels, self.element_type)?.cast(self.element_type)
    }
}

fn unary<'g>(call: &Call<'g>, apply: impl FnOnce(Tensor<'g>) -> Result<Tensor<'g>>) -> Result<Tensor<'g>> {
    Grid::new(call, 3, 0)?.quantize(apply(operand(call, 0)?.real()?)?)
}

/// Divides the scales first. In real models their ratios are often 1 or 1/2, which gives many ties, and this
/// order keeps those sums exact.
fn add<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let grid = Grid::new(call, 6, 0)?;
    let steps = |x: Quantized<'g>| Quantized { scale: x.scale.div(grid.scale)?, ..x }.real();
    grid.round_to_even_level(steps(operand(call, 0)?)?.add(steps(operand(call, 3)?)?)?)
}

fn multiply<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (a, b, grid) = (operand(call, 0)?, operand(call, 3)?, Grid::new(call, 6, 0)?);
    let factor = a.scale.mul(b.scale)?.div(grid.scale)?.reshape(&[])?;
    grid.round_to_even_level(a.offset()?.centered(0)?.mul(b.offset()?.centered(0)?)?.mul(factor)?)
}

pub fn matmul<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [sums, unit] = operand(call, 0)?.sums(operand(call, 3)?)?;
    Grid::new(call, 6, 0)?.rescale(sums, unit)
}

/// Without a scale for the result, that is float32.
fn gemm<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let factor = |first, transposes| -> Result<Quantized<'g>> {
        let x = operand(call, first)?;
        x.values.sizes::<2>()?;
        Ok(if call.flag(transposes, false)? { Quantized { values: x.values.transposed()?, ..x } } else { x })
    };
    let a = factor(0, "transA")?;
    let a = Quantized { scale: a.scale.scaled(call.float("alpha", 1.0)?)?, ..a };
    let [sums, unit] = a.sums(factor(3, "transB")?)?;
    let sums = sums.add_optional(call.optional(6)?)?;
    match call.optional(7)? {
        Some(_) => Grid::new(call, 7, 0)?.rescale(sums, unit),
        None => sums.cast(Float32)?.mul(unit),
    }
}

pub fn conv<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, weights) = (operand(call, 0)?, operand(call, 3)?);
    let bias = call.optional(8)?.map(|bias| bias.cast(Float32)).transpose()?;
    channels_first(x.values, call.flag("channels_last", false)?, |values| {
        let centered = Quantized { values, ..x }.offset()?.centered(1)?;
        let sums = convolution::as_declared(call, centered, weights.offset()?.centered(0)?, bias)?;
        let unit = aligned(x.scale, 1, sums.rank())?.mul(aligned(weights.scale, 1, sums.rank())?)?;
        Grid::new(call, 6, 0)?.rescale(sums, unit)
    })
}

fn average_pool<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    channels_first(operand(call, 0)?.real()?, call.flag("channels_last", false)?, |x| {
        let grid = Grid::new(call, 3, 0)?;
        grid.round_to_even_level(pooling::average_over_whole_windows(call, x)?.div(grid.scale)?)
    })
}

fn global_average_pool<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, grid) = (operand(call, 0)?, Grid::new(call, 3, 0)?);
    channels_first(x.offset()?.centered(0)?, call.flag("channels_last", false)?, |centered| {
        let axes: Vec<_> = (2..centered.rank()).collect();
        let count: i64 = centered.shape().iter().skip(2).product();
        grid.round(centered.sum(&axes, true)?.mul(x.scale.div(grid.scale.mul(count)?)?)?)
    })
}

fn mean<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let axes = call.ints("axes")?.filter(|axes| !axes.is_empty());
    x.mean(&x.axes(&axes.unwrap_or((0..x.rank() as i64).collect()))?, call.flag("keepdims", true)?)
}

fn concat<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    ensure!(call.inputs.len() % 3 == 2, "each of its tensors needs a scale and a zero point");
    let grid = Grid::new(call, 0, 2)?;
    let part = |first| grid.quantize(operand(call, first)?.real()?);
    let parts = (2..call.inputs.len()).step_by(3).map(part).collect::<Result<Vec<_>>>()?;
    Tensor::concat(&parts, parts[0].axis(call.required_int("axis")?)?)
}

fn softmax<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, grid) = (operand(call, 0)?.real()?, Grid::new(call, 3, 0)?);
    let axis = call.axis(x, -1)?;
    let rows = if call.required_int("opset")? < 13 { x.merge(axis..x.rank())? } else { x };
    // ONNX Runtime takes a probability of 1 to be a whole number of steps.
    grid.round(rows.softmax(axis)?.reshape_to(&x.lengths())?.mul(grid.scale.reciprocal()?.floor()?)?)
}
