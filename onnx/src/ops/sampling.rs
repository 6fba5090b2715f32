//! Sampling at positions that the device computes.

use super::Call;
use super::Operator::{self, One};
use super::indexing::gather_elements;
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Float32, Int32};
use crate::model::element_count;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "AffineGrid" => One(affine_grid),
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

/// The positions that one sample reads, and their shares.
type Taps<'g> = Vec<(Tensor<'g>, Tensor<'g>)>;

fn grid_sample<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let (grid, rank) = (call.input(1)?.cast(Float32)?, x.rank());
    ensure!((3..=5).contains(&rank) && grid.rank() == rank, "the grid {grid} does not fit {x}");
    let points = grid.merge(1..rank - 1)?.unsqueeze(1)?;
    let mut taps: Taps = vec![(call.emitter.scalar(Int32, 0.0)?, call.emitter.scalar(Float32, 1.0)?)];
    for axis in 2..rank {
        let along = axis_taps(call, points.at(3, (rank - 1 - axis) as i64)?, x.shape()[axis])?;
        let pairs = taps.iter().flat_map(|outer| along.iter().map(move |inner| (outer, inner)));
        let join = |(outer, inner): (&(Tensor<'g>, Tensor<'g>), &(Tensor<'g>, Tensor<'g>))| {
            Ok((outer.0.mul(x.shape()[axis])?.add(inner.0)?, outer.1.mul(inner.1)?))
        };
        taps = pairs.map(join).collect::<Result<_>>()?;
    }
    let pixels = x.cast(Float32)?.merge(2..rank)?;
    let mut sum = None;
    for (position, share) in taps {
        let values = gather_elements(pixels, 2, position.expand(&pixels.shape_with(2, points.shape()[2]))?)?;
        sum = Some(values.mul(share)?.add_optional(sum)?);
    }
    sum.unwrap_or(pixels).regroup(2..3, &grid.shape()[1..rank - 1])?.cast(x.element_type())
}

/// The taps along an axis of `size` for coordinates that run from -1 to 1.
fn axis_taps<'g>(call: &Call<'g>, coordinate: Tensor<'g>, size: i64) -> Result<Taps<'g>> {
    let mode =
        call.choice("mode", &["linear", "bilinear", "nearest", "cubic", "bicubic"])?.trim_start_matches("bi");
    let padding = call.choice("padding_mode", &["zeros", "border", "reflection"])?;
    let last = (size - 1) as f64;
    let (low, length) = if call.flag("align_corners", false)? { (0.0, last) } else { (-0.5, size as f64) };
    let place = coordinate.add(1.0)?.mul(length / 2.0)?.add(low)?;

    let (floor, one) = (place.floor()?, call.emitter.scalar(Float32, 1.0)?);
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
            at = at.sub(low)?.modulo(2.0 * length)?.sub(length)?.abs()?.subtract_from(low + length)?;
        }
        let inside = at.max(0.0)?.min(last)?;
        Ok((
            inside.cast(Int32)?,
            if padding == "zeros" { inside.equal(at)?.select(share, 0.0)? } else { share },
        ))
    };
    shares.into_iter().zip(0..).map(tap).collect()
}
