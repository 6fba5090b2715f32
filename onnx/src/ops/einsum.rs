//! Einsum, as diagonals, sums and a chain of matrix products.

use webnn_core::graph::Size;

use super::Call;
use crate::fault::{Result, ensure, refuse};
use crate::tensor::Tensor;

/// A letter of the equation. The axes under an ellipsis are the numbers below the letters.
type Index = u8;

const MAX_EQUATION_LENGTH: usize = 1024;

/// A tensor with a distinct index for each axis.
struct Term<'g> {
    tensor: Tensor<'g>,
    indices: Vec<Index>,
}

pub fn import<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let equation = call.text("equation", "")?;
    ensure!(equation.len() <= MAX_EQUATION_LENGTH, "the equation is too long");
    let equation = equation.replace(' ', "");
    let (left, right) =
        equation.split_once("->").map_or((&*equation, None), |(left, right)| (left, Some(right)));
    let tensors = call.all()?;
    ensure!(left.split(',').count() == tensors.len(), "{equation:?} is not for {} inputs", tensors.len());

    let mut inputs = Vec::new();
    for (text, tensor) in left.split(',').zip(&tensors) {
        let indices = parse(text, tensor.rank().saturating_sub(text.len().saturating_sub(3)))?;
        ensure!(indices.len() == tensor.rank(), "{text:?} does not describe {tensor}");
        inputs.push(indices);
    }
    let all = inputs.concat();
    let ellipsis =
        all.iter().filter(|index| !index.is_ascii_alphabetic()).max().map_or(0, |&top| top as usize + 1);
    let output = match right {
        Some(text) => parse(text, ellipsis)?,
        None => {
            let single =
                (b'A'..=b'z').filter(|letter| all.iter().filter(|index| *index == letter).count() == 1);
            parse("...", ellipsis)?.into_iter().chain(single).collect()
        }
    };

    let mut result: Option<Term> = None;
    for (position, &tensor) in tensors.iter().enumerate() {
        let later = [&output[..], &inputs[position + 1..].concat()].concat();
        let term = Term::diagonal(tensor, inputs[position].clone())?;
        result = Some(match result {
            Some(result) => result.contract(term, &later)?,
            None => term.keeping(&later)?,
        });
    }
    let Some(result) = result.filter(|result| result.indices.len() == output.len()) else {
        refuse!("the output of {equation:?} has an index twice, or one that no input has")
    };
    result.arranged(&output)
}

/// The indices of one term, in which an ellipsis stands for `ellipsis` axes.
fn parse(text: &str, ellipsis: usize) -> Result<Vec<Index>> {
    let (before, count, after) =
        text.split_once("...").map_or((text, 0, ""), |(before, after)| (before, ellipsis, after));
    ensure!(
        before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_alphabetic()),
        "{text:?} is not a term"
    );
    Ok(before.bytes().chain((0..count as Index).rev()).chain(after.bytes()).collect())
}

impl<'g> Term<'g> {
    /// Takes the diagonal wherever an index repeats.
    fn diagonal(mut tensor: Tensor<'g>, mut indices: Vec<Index>) -> Result<Self> {
        let repeat = |indices: &[Index]| {
            (0..indices.len())
                .find_map(|n| Some((indices[..n].iter().position(|&index| index == indices[n])?, n)))
        };
        while let Some((first, second)) = repeat(&indices) {
            let size = tensor.size(first);
            ensure!(size == tensor.size(second), "axes {first} and {second} of {tensor} have no diagonal");
            let pairs = tensor.move_axis(second, first + 1)?.merge(first..first + 2)?;
            tensor = pairs.gather_by(first, &[size], |n| n * (size + 1))?;
            indices.remove(second);
        }
        Ok(Self { tensor, indices })
    }

    fn axis(&self, index: Index) -> Option<usize> {
        self.indices.iter().position(|&own| own == index)
    }

    fn sizes(&self, indices: &[Index]) -> Vec<Size> {
        indices.iter().filter_map(|&index| self.axis(index)).map(|axis| self.tensor.length(axis)).collect()
    }

    fn arranged(&self, order: &[Index]) -> Result<Tensor<'g>> {
        self.tensor.transpose(&order.iter().filter_map(|&index| self.axis(index)).collect::<Vec<_>>())
    }

    /// Sums over the other indices.
    fn keeping(self, kept: &[Index]) -> Result<Self> {
        let (indices, summed): (Vec<_>, Vec<_>) = self.indices.iter().partition(|index| kept.contains(index));
        let axes: Vec<_> = summed.into_iter().filter_map(|index| self.axis(index)).collect();
        Ok(Self {
            tensor: if axes.is_empty() { self.tensor } else { self.tensor.sum(&axes, false)? },
            indices,
        })
    }

    /// Multiplies, and sums over what is not needed `later`.
    fn contract(self, other: Self, later: &[Index]) -> Result<Self> {
        // An index of size 1 on one side broadcasts, so the other side sums over it alone.
        let is_shared = |&index: &Index| match (&self.sizes(&[index])[..], &other.sizes(&[index])[..]) {
            ([own], [theirs]) => (own.as_fixed() == Some(1)) == (theirs.as_fixed() == Some(1)),
            _ => false,
        };
        let inner: Vec<_> =
            self.indices.iter().copied().filter(|i| is_shared(i) && !later.contains(i)).collect();
        let kept = [later, &inner].concat();
        let (a, b) = (self.keeping(&kept)?, other.keeping(&kept)?);

        let outer = |term: &Self| {
            term.indices.iter().copied().filter(|index| !inner.contains(index)).collect::<Vec<_>>()
        };
        let (batch, rows): (Vec<_>, Vec<_>) =
            outer(&a).into_iter().partition(|&index| b.axis(index).is_some());
        let columns: Vec<_> = outer(&b).into_iter().filter(|index| !batch.contains(index)).collect();
        let matrices = |term: &Self, first: &[Index], second: &[Index]| {
            let sizes = [first, second].map(|indices| Size::product(&term.sizes(indices)));
            term.arranged(&[&batch, first, second].concat())?
                .regroup_to(batch.len()..term.indices.len(), &sizes)
        };
        let (left, right) = (matrices(&a, &rows, &inner)?, matrices(&b, &inner, &columns)?);
        let product = if inner.is_empty() { left.mul(right)? } else { left.matmul(right)? };
        let tensor = product
            .regroup_to(batch.len()..batch.len() + 2, &[a.sizes(&rows), b.sizes(&columns)].concat())?;
        Ok(Self { tensor, indices: [batch, rows, columns].concat() })
    }
}
