//! Sampling at positions that the device computes.

use super::Call;
use super::Operator::{self, One};
use super::convolution::kernel;
use super::indexing::gather_elements;
use super::window::Slide;
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Float32, Int32};
use crate::model::element_count;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "AffineGrid" => One(affine_grid),
        "DeformConv" => One(|call| call.input(0)?.precisely(|x| deformable_convolution(call, x))),
        "GridSample" => One(|call| call.input(0)?.precisely(|x| grid_sample(call, x))),
        _ => return None,
    })
}

fn affine_grid<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (theta, shape, aligned) =
        (call.input(0)?, call.required_list("size", 1)?, call.flag("align_corners", false)?);
    element_count(&shape)?;
    let ([batch, count, _], sizes) = (theta.sizes()?, shape.get(2..).unwrap_or_default());
    ensure!(theta.shape()[1..] == [sizes.len() as i64, count + 1], "{theta} does not fit the size {shape:?}");
    // One column of the transform, ready to broadcast over the grid.
    let column =
        |index| theta.at(2, index)?.reshape(&[&[batch], &vec![1; sizes.len()][..], &[count]].concat());
    sizes.iter().enumerate().try_fold(column(count)?, |grid, (axis, &size)| {
        let place = |n: i64| if aligned { 2.0 * n as f64 / (size - 1).max(1) as f64 } else { (2 * n + 1) as f64 / size as f64 } - 1.0;
        let places = call.emitter.generate(theta.element_type(), &[size], place)?.along(axis + 1, sizes.len() + 2)?;
        grid.add(places.mul(column(count - 1 - axis as i64)?)?)
    })
}

fn grid_sample<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let (grid, rank) = (call.input(1)?.cast(Float32)?, x.rank());
    ensure!(rank > 2 && grid.rank() == rank, "the grid {grid} does not fit {x}");
    let sampler = Sampler {
        mode: call
            .choice("mode", &["linear", "bilinear", "nearest", "cubic", "bicubic"])?
            .trim_start_matches("bi"),
        padding: call.choice("padding_mode", &["zeros", "border", "reflection"])?,
        aligned: call.flag("align_corners", false)?,
    };
    let points = grid.merge(1..rank - 1)?.unsqueeze(1)?;
    let place = |axis: usize| {
        let (low, length) = sampler.bounds(x.size(axis));
        points.at(3, (rank - 1 - axis) as i64)?.add(1.0)?.mul(length / 2.0)?.add(low)
    };
    let samples = sampler.sample(x.cast(Float32)?, &(2..rank).map(place).collect::<Result<Vec<_>>>()?)?;
    samples.regroup(2..3, &grid.shape()[1..rank - 1])?.cast(x.element_type())
}

/// Samples each window at its displaced taps, then multiplies by the filters.
fn deformable_convolution<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let (weights, offsets) = (call.input(1)?.widened()?, call.input(2)?.widened()?);
    let (groups, offset_groups) = (call.positive("group", Some(1))?, call.positive("offset_group", Some(1))?);
    let slides = Slide::padded(call, x, kernel(weights))?;
    let counts: Vec<_> = slides.iter().map(|slide| slide.count()).collect();
    let (batch, channels, taps, windows) =
        (x.size(0), x.size(1), element_count(kernel(weights))?, element_count(&counts)?);
    let offsets = offsets.reshape(&[batch * offset_groups, 1, taps, slides.len() as i64, windows])?;
    let place = |(axis, slide): (usize, &Slide)| {
        let along = |sizes: &[i64], step: i64| {
            let inner: i64 = sizes[axis + 1..].iter().product();
            call.emitter.generate(Float32, &[sizes.iter().product()], |n| n / inner % sizes[axis] * step)
        };
        let starts = along(&counts, slide.stride)?.sub(slide.padding[0])?;
        offsets
            .at(3, axis as i64)?
            .add(along(kernel(weights), slide.dilation)?.unsqueeze(1)?.add(starts)?)?
            .merge(2..4)
    };
    let places = slides.iter().enumerate().map(place).collect::<Result<Vec<_>>>()?;
    let images = x.regroup(0..2, &[batch * offset_groups, channels / offset_groups])?;
    let mut samples = Sampler { mode: "linear", padding: "zeros", aligned: true }.sample(images, &places)?;
    if let Some(mask) = call.optional(4)? {
        samples = samples.mul(mask.widened()?.reshape(places[0].shape())?)?;
    }
    let filters = weights.merge(1..weights.rank())?.regroup(0..1, &[groups, weights.size(0) / groups])?;
    let y = filters.matmul(samples.reshape(&[batch, groups, filters.size(2), windows])?)?.merge(1..3)?;
    y.add_optional(call.optional(3)?.map(|bias| bias.widened()?.along(0, 2)).transpose()?)?
        .regroup(2..3, &counts)
}

/// The positions that one sample reads, and their shares.
type Taps<'g> = Vec<(Tensor<'g>, Tensor<'g>)>;

/// GridSample's attributes.
struct Sampler<'a> {
    mode: &'a str,
    padding: &'a str,
    aligned: bool,
}

impl Sampler<'_> {
    /// Where an axis of `size` begins, and its length.
    fn bounds(&self, size: i64) -> (f64, f64) {
        if self.aligned { (0.0, (size - 1) as f64) } else { (-0.5, size as f64) }
    }

    /// Gives [batch, channels, points]. `places` are in pixels, and [batch, 1, points] for each axis.
    fn sample<'g>(&self, x: Tensor<'g>, places: &[Tensor<'g>]) -> Result<Tensor<'g>> {
        ensure!(places.len() <= 3, "{x} has more than three spatial axes");
        let mut taps: Taps = vec![(x.emitter().scalar(Int32, 0.0)?, x.emitter().scalar(Float32, 1.0)?)];
        for (&place, &size) in places.iter().zip(&x.shape()[2..]) {
            let (along, mut joined) = (self.taps(place, size)?, Vec::new());
            for (outer, inner) in taps.iter().flat_map(|outer| along.iter().map(move |inner| (outer, inner)))
            {
                joined.push((outer.0.mul(size)?.add(inner.0)?, outer.1.mul(inner.1)?));
            }
            taps = joined;
        }
        let pixels = x.merge(2..x.rank())?;
        let term = |&(position, share): &(Tensor<'g>, Tensor<'g>)| {
            gather_elements(pixels, 2, position.expand(&pixels.shape_with(2, places[0].size(2)))?)?.mul(share)
        };
        taps[1..].iter().try_fold(term(&taps[0])?, |sum, tap| sum.add(term(tap)?))
    }

    fn taps<'g>(&self, place: Tensor<'g>, size: i64) -> Result<Taps<'g>> {
        let (&Self { mode, padding, .. }, (low, length), last) = (self, self.bounds(size), (size - 1) as f64);
        let (floor, one) = (place.floor()?, place.emitter().scalar(Float32, 1.0)?);
        let after = place.sub(floor)?;
        let before = after.subtract_from(1.0)?;
        // Keys' kernel with a = -0.75, at distances below 1, and at 1 more than those.
        let near = |t: Tensor<'g>| t.mul(1.25)?.sub(2.25)?.mul(t.square()?)?.add(1.0);
        let far = |t: Tensor<'g>| t.sub(1.0)?.square()?.mul(t)?.mul(-0.75);
        let (first, shares) = match mode {
            "nearest" => (place.round_even()?, vec![one]),
            "linear" => (floor, vec![before, after]),
            _ => (floor.sub(1.0)?, vec![far(after)?, near(after)?, near(before)?, far(before)?]),
        };
        let tap = |(share, offset): (Tensor<'g>, i64)| {
            let mut at = first.add(offset)?;
            if padding == "reflection" && length > 0.0 {
                // The reflection is continuous, so a quotient that is rounded across a whole number does no harm.
                let (offset, period) = (at.sub(low)?, 2.0 * length);
                let phase = offset.sub(offset.div(period)?.floor()?.mul(period)?)?;
                at = phase.sub(length)?.abs()?.subtract_from(low + length)?;
            }
            let inside = at.max(0.0)?.min(last)?;
            Ok((
                inside.cast(Int32)?,
                if padding == "zeros" { inside.equal(at)?.select(share, 0.0)? } else { share },
            ))
        };
        shares.into_iter().zip(0..).map(tap).collect()
    }
}
