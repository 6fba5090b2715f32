//! The geometry that convolution and pooling share.

use webnn_core::graph::Number;

use super::Call;
use crate::fault::{Result, ensure};
use crate::tensor::{Tensor, unsigned};

/// How a window slides along one spatial axis.
#[derive(Clone, Copy)]
pub struct Slide {
    /// The size of the axis, or its maximum if it varies. Code that depends on a varying size must also read
    /// it from the tensor, so that the emitter notices.
    pub size: i64,
    pub kernel: i64,
    pub stride: i64,
    pub dilation: i64,
    pub padding: [i64; 2],
}

impl Slide {
    /// A window of one element on an axis of `size`.
    pub fn unit(size: i64) -> Self {
        Self { size, kernel: 1, stride: 1, dilation: 1, padding: [0; 2] }
    }

    /// The attributes as they are written, for each spatial axis of `shape`.
    pub fn declared(call: &Call, shape: &[i64], kernel: &[i64]) -> Result<Vec<Self>> {
        let count = kernel.len();
        ensure!(
            count > 0 && shape.len() == count + 2,
            "a kernel of {count} dimensions does not fit {shape:?}"
        );
        ensure!(kernel.iter().all(|&size| size > 0), "the kernel {kernel:?} has no elements");
        let (strides, dilations) = (list(call, "strides", count, 1)?, list(call, "dilations", count, 1)?);
        let pads = list(call, "pads", 2 * count, 0)?;
        let slide = |n: usize| Self {
            size: shape[n + 2],
            kernel: kernel[n],
            stride: strides[n],
            dilation: dilations[n],
            padding: [pads[n], pads[count + n]],
        };
        Ok((0..count).map(slide).collect())
    }

    /// With `auto_pad` applied.
    pub fn padded(call: &Call, x: Tensor, kernel: &[i64]) -> Result<Vec<Self>> {
        let (mut slides, auto_pad) = (Self::declared(call, x.bounds(), kernel)?, auto_pad(call)?);
        for (slide, axis) in slides.iter_mut().zip(2..) {
            if auto_pad.starts_with("SAME") && slide.stride > 1 {
                slide.size = x.size(axis);
            }
            let covered = (slide.size - 1).div_euclid(slide.stride) * slide.stride + slide.extent();
            match auto_pad {
                "NOTSET" => {}
                "VALID" => slide.padding = [0; 2],
                _ => slide.padding = halves(covered - slide.size, auto_pad),
            }
            unsigned(&[slide.extent(), slide.padding[0], slide.padding[1]])?;
        }
        Ok(slides)
    }

    /// From the first tap to the last.
    pub fn extent(self) -> i64 {
        (self.kernel - 1) * self.dilation + 1
    }

    /// How far the window can move.
    pub fn room(self) -> i64 {
        self.padding[0] + self.size + self.padding[1] - self.extent()
    }

    /// How many positions the window takes.
    pub fn count(self) -> i64 {
        self.room().div_euclid(self.stride) + 1
    }

    /// The position of the window whose `tap` falls on the element `at`, if there is one.
    pub fn window_reaching(self, tap: i64, at: i64) -> Option<i64> {
        let distance = at + self.padding[0] - tap * self.dilation;
        (distance % self.stride == 0).then_some(distance / self.stride)
    }

    /// Replaces `axis` by the taps and the positions of the window. Padding reads as `fill`.
    pub fn unfold<'g>(self, x: Tensor<'g>, axis: usize, fill: Number) -> Result<Tensor<'g>> {
        let count = self.count();
        let reach = ((count - 1) * self.stride + self.extent()).max(0);
        let padded =
            x.pad_axis(axis, [self.padding[0], (reach - self.padding[0] - self.size).max(0)], fill)?;
        // The compiler turns a gather with evenly spaced indices into a view, so the windows are not stored.
        padded.gather_by(axis, &[self.kernel, count], |at| {
            at / count * self.dilation + at % count * self.stride
        })
    }
}

/// An attribute with one value for each axis or side, each at least its default.
pub fn list(call: &Call, name: &str, count: usize, default: i64) -> Result<Vec<i64>> {
    let values = call.ints(name)?.filter(|values| !values.is_empty()).unwrap_or(vec![default; count]);
    ensure!(values.len() == count, "{name} has {} values, not {count}", values.len());
    ensure!(values.iter().all(|&value| value >= default), "{name} {values:?} has a value below {default}");
    Ok(values)
}

pub fn auto_pad<'g>(call: &Call<'g>) -> Result<&'g str> {
    let mode = call.choice("auto_pad", &["NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER"])?;
    Ok(if mode.is_empty() { "NOTSET" } else { mode })
}

/// Shares padding between the two sides.
pub fn halves(total: i64, auto_pad: &str) -> [i64; 2] {
    let (less, more) = (total.max(0) / 2, (total.max(0) + 1) / 2);
    if auto_pad == "SAME_UPPER" { [less, more] } else { [more, less] }
}

/// Replaces `axis` by two, of taps and of positions. What `source` puts outside the axis reads as `fill`.
pub fn taps<'g>(
    x: Tensor<'g>,
    axis: usize,
    shape: [i64; 2],
    fill: Number,
    source: impl Fn(i64, i64) -> Option<i64>,
) -> Result<Tensor<'g>> {
    let size = x.size(axis);
    let source = |index| source(index / shape[1], index % shape[1]).filter(|at| (0..size).contains(at));
    x.pad_axis(axis, [0, 1], fill)?.gather_by(axis, &shape, |index| source(index).unwrap_or(size))
}

/// Every window of `x`, as [batch, channels, taps, positions...].
pub fn patches<'g>(mut x: Tensor<'g>, slides: &[Slide], fill: Number) -> Result<Tensor<'g>> {
    x = x.unsqueeze(2)?;
    for (slide, axis) in slides.iter().zip(3..) {
        x = slide.unfold(x, axis, fill)?.move_axis(axis, 3)?.merge(2..4)?;
    }
    Ok(x)
}

/// A window over a height and a width, as WebNN's options.
pub struct Plane {
    pub kernel: Option<Vec<u32>>,
    pub padding: Option<Vec<u32>>,
    pub strides: Option<Vec<u32>>,
    pub dilations: Option<Vec<u32>>,
}

impl Plane {
    pub fn new(height: Slide, width: Slide) -> Result<Self> {
        Ok(Self {
            kernel: Some(unsigned(&[height.kernel, width.kernel])?),
            padding: Some(unsigned(&[height.padding, width.padding].concat())?),
            strides: Some(unsigned(&[height.stride, width.stride])?),
            dilations: Some(unsigned(&[height.dilation, width.dilation])?),
        })
    }
}

/// Applies an operator on [batch, channels, ...] to `x`, which has its channels last if `is_last`.
pub fn channels_first<'g>(
    x: Tensor<'g>,
    is_last: bool,
    apply: impl FnOnce(Tensor<'g>) -> Result<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let last = x.axis(-1)?;
    if is_last { apply(x.move_axis(last, 1)?)?.move_axis(1, last) } else { apply(x) }
}
