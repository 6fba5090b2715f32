//! Pooling in any number of dimensions, with ONNX's rules for the edges.

use webnn_core::graph::{Number, PaddingMode, Pool2dOptions, PoolOp, ReduceOp};

use super::Operator::{self, Many, One};
use super::call::{Call, required};
use super::indexing::{gather_elements, scatter_along};
use super::window::{self, Plane, Slide};
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType::{Int32, Int64};
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "AveragePool" => One(|call| average(call, call.input(0)?)),
        "GlobalAveragePool" => One(|call| global(call.input(0)?, ReduceOp::Mean)),
        "GlobalLpPool" => One(|call| norm(call, |x| global(x, ReduceOp::Sum))),
        "GlobalMaxPool" => One(|call| global(call.input(0)?, ReduceOp::Max)),
        "LpPool" => One(|call| norm(call, |x| window_sums(x, &slides(call, x)?.1))),
        "LRN" => One(local_response),
        "MaxPool" => Many(|call| max(call, call.input(0)?)),
        "MaxUnpool" => One(max_unpool),
        _ => return None,
    })
}

fn global(x: Tensor, op: ReduceOp) -> Result<Tensor> {
    x.reduce(op, &(2..x.rank()).collect::<Vec<_>>(), true)
}

/// The windows as declared, and with the padding at the end that rounding up amounts to. Unlike
/// WebNN, ONNX drops a last window that would start in the padding.
fn slides(call: &Call, x: Tensor) -> Result<(Vec<Slide>, Vec<Slide>)> {
    let declared = Slide::padded(call, x, &required("kernel_shape", call.ints("kernel_shape")?)?)?;
    let rounds_up = call.flag("ceil_mode", false)?;
    let round = |(&slide, axis): (&Slide, usize)| {
        if rounds_up && !x.length(axis).is_fixed() {
            // Use the most padding that any size can need. If that adds a window at some size, the window
            // starts in the padding.
            let most = (slide.padding[1] + slide.stride - 1).min(slide.extent() - 1).max(slide.padding[1]);
            return Slide { padding: [slide.padding[0], most], ..slide };
        }
        let missing = (-slide.room()).rem_euclid(slide.stride);
        let starts_inside = slide.room() + missing < slide.padding[0] + slide.size;
        Slide {
            padding: [
                slide.padding[0],
                slide.padding[1] + if rounds_up && starts_inside { missing } else { 0 },
            ],
            ..slide
        }
    };
    let rounded = declared.iter().zip(2..).map(round).collect();
    Ok((declared, rounded))
}

/// Pooling is separable, so more than two spatial axes are pooled in several passes.
fn pool<'g>(x: Tensor<'g>, op: PoolOp, slides: &[Slide]) -> Result<Tensor<'g>> {
    if x.is_empty() {
        let counts =
            slides.iter().zip(&x.shape()[2..]).map(|(&slide, &size)| Slide { size, ..slide }.count());
        let sizes = x.shape()[..2].iter().copied().chain(counts);
        return x.emitter().filled(x.element_type(), &sizes.collect::<Vec<_>>(), 0.0);
    }
    match *slides {
        [width] => pool(x.unsqueeze(2)?, op, &[Slide::unit(1), width])?.squeeze(2),
        [height, width] => {
            let Plane { kernel: window_dimensions, padding, strides, dilations } = Plane::new(height, width)?;
            let options =
                Pool2dOptions { window_dimensions, padding, strides, dilations, ..Default::default() };
            Tensor::emit([x], |builder, [x], label| {
                builder.pool2d(op, x, &Pool2dOptions { label, ..options })
            })
        }
        _ => {
            let planes = pool(x.merge(1..3)?, op, &slides[1..])?.regroup(1..2, &x.shape()[1..3])?;
            let columns = planes.merge(3..x.rank())?;
            pool(columns, op, &[slides[0], Slide::unit(columns.size(3))])?.regroup(3..4, &planes.shape()[3..])
        }
    }
}

/// Averages over the windows of `slides`. The padding of `counted` counts as zeros, and any further padding
/// is left out of the average.
fn average_counting<'g>(x: Tensor<'g>, counted: &[Slide], slides: &[Slide]) -> Result<Tensor<'g>> {
    let zeros: Vec<_> = [[0; 2]; 2].into_iter().chain(counted.iter().map(|slide| slide.padding)).collect();
    let rest = |(counted, slide): (&Slide, &Slide)| Slide {
        padding: [0, slide.padding[1] - counted.padding[1]],
        ..*slide
    };
    let slides: Vec<_> = counted.iter().zip(slides).map(rest).collect();
    pool(x.pad(&zeros, PaddingMode::Constant, Number::Int(0))?, PoolOp::Average, &slides)
}

fn window_sums<'g>(x: Tensor<'g>, slides: &[Slide]) -> Result<Tensor<'g>> {
    average_counting(x, slides, slides)?.mul(slides.iter().map(|slide| slide.kernel as f64).product::<f64>())
}

/// Averages over the windows that the attributes of `call` describe.
fn average<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let (declared, rounded) = slides(call, x)?;
    let overhangs =
        |(declared, slide): (&Slide, &Slide)| slide.dilation > 1 && slide.padding != declared.padding;
    match call.flag("count_include_pad", false)? {
        // ONNX's tests count the taps that rounding up adds, and ONNX Runtime does not. Without
        // dilation, PyTorch settles it: they do not count.
        true if declared.iter().zip(&rounded).any(overhangs) => {
            refuse!(
                "count_include_pad is ambiguous for a dilated window that ceil_mode moves past the padding"
            )
        }
        true => average_counting(x, &declared, &rounded),
        false => pool(x, PoolOp::Average, &rounded),
    }
}

/// As [`average`], but where padding counts, so does what `ceil_mode` adds beyond it.
pub fn average_over_whole_windows<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let (_, rounded) = slides(call, x)?;
    if call.flag("count_include_pad", false)? {
        average_counting(x, &rounded, &rounded)
    } else {
        average(call, x)
    }
}

/// The p-norm of what `sum` adds up.
fn norm<'g>(call: &Call<'g>, sum: impl Fn(Tensor<'g>) -> Result<Tensor<'g>>) -> Result<Tensor<'g>> {
    let p = call.positive("p", Some(2))? as f64;
    call.input(0)?.precisely(|x| match p {
        2.0 => sum(x.square()?)?.sqrt(),
        _ => sum(x.abs()?.pow(p)?)?.pow(p.recip()),
    })
}

fn local_response<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (alpha, beta, bias) =
        (call.float("alpha", 1e-4)?, call.float("beta", 0.75)?, call.float("bias", 1.0)?);
    let kernel = call.positive("size", None)?;
    call.input(0)?.precisely(|x| {
        let squares = x.square()?.merge(2..x.rank())?.unsqueeze(1)?;
        let (channels, positions) = (squares.size(2), squares.bounds()[3]);
        let slides = [
            Slide { kernel, padding: [(kernel - 1) / 2, kernel / 2], ..Slide::unit(channels) },
            Slide::unit(positions),
        ];
        x.div(
            average_counting(squares, &slides, &slides)?
                .reshape_to(&x.lengths())?
                .mul(alpha)?
                .add(bias)?
                .pow(beta)?,
        )
    })
}

/// The maxima of the windows that `call` describes, and their indices if it wants them.
pub fn max<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Vec<Tensor<'g>>> {
    let (_, slides) = slides(call, x)?;
    let maxima = pool(x, PoolOp::Max, &slides)?;
    if !call.wants(1) {
        return Ok(vec![maxima]);
    }
    let mut axes: Vec<_> = (0..x.rank()).collect();
    if call.flag("storage_order", false)? {
        axes[2..].reverse();
    }
    let positions = axes.into_iter().try_fold(call.emitter.scalar(Int32, 0.0)?, |position, axis| {
        position.mul(x.size(axis))?.add(call.emitter.positions(x.size(axis), x.rank() - axis)?)
    })?;
    let positions = window::patches(positions, &slides, Number::Int(-1))?;
    let is_maximum = window::patches(x, &slides, Number::Int(0))?.equal(maxima.unsqueeze(2)?)?;
    let taps = is_maximum.and(positions.greater_or_equal(0.0)?)?.arg_extreme(true, 2, true, Int32)?;
    Ok(vec![maxima, gather_elements(positions, 2, taps)?.squeeze(2)?.cast(Int64)?])
}

fn max_unpool<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, indices] = call.first()?;
    let slides = Slide::declared(call, x.shape(), &required("kernel_shape", call.ints("kernel_shape")?)?)?;
    let sizes = slides
        .iter()
        .map(|slide| (slide.size - 1) * slide.stride + slide.kernel - slide.padding[0] - slide.padding[1]);
    let shape =
        call.list("output_shape", 2)?.unwrap_or(x.shape()[..2].iter().copied().chain(sizes).collect());
    ensure!(indices.shape() == x.shape(), "the indices {indices} do not match {x}");
    let zeros = call.emitter.filled(x.element_type(), &shape, 0.0)?;
    scatter_along(zeros.flatten()?, 0, indices.flatten()?, x.flatten()?)?.reshape(&shape)
}
