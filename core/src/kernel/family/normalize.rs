//! Softmax and the normalisations: statistics of a row, then the row again.

use super::team::Member;
use crate::graph::DataType;
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::primitive::{Fold, Func, Norm, PrimitiveNode};
use crate::kernel::schedule::Team;
use crate::kernel::wgsl::{Code, Scalar, emit};

struct Row<'a> {
    member: Member,
    node: &'a PrimitiveNode,
}

pub(super) fn write(kernel: &mut KernelWriter, node: &PrimitiveNode, norm: Norm, team: Team) {
    let rows = kernel.needed().along(&node.shape, 0);
    let row = Row { member: Member::launch(&mut kernel.code, &rows, team), node };
    let length = Scalar::constant(node.shape[1] as f32);
    let one = Scalar::constant(1.0);
    let (centre, epsilon) = match norm {
        Norm::Softmax => {
            let greatest = row.fold(kernel, Fold::Max, |_, x| x);
            let weight = |code: &mut Code, x: Scalar| {
                let shifted = code.float(Func::Sub, [&x, &greatest]);
                code.float(Func::Exp, [&shifted])
            };
            let total = row.fold(kernel, Fold::Sum, weight);
            let scale = kernel.code.float(Func::Div, [&one, &total]);
            return row.scale(kernel, &scale, weight);
        }
        // Taking the mean out first keeps a large one from cancelling the variance.
        Norm::Standard { epsilon } => {
            let level = row.level(kernel);
            let total = row.fold(kernel, Fold::Sum, |code, x| {
                code.apply_as_written(Func::Sub, DataType::Float32, &[x, level.clone()])
            });
            let above = kernel.code.float(Func::Div, [&total, &length]);
            (Some(kernel.code.apply_as_written(Func::Add, DataType::Float32, &[level, above])), epsilon)
        }
        Norm::RootMeanSquare { epsilon } => (None, epsilon),
    };
    let centred = |code: &mut Code, x: Scalar| match &centre {
        Some(centre) => code.float(Func::Sub, [&x, centre]),
        None => x,
    };
    let squares = row.fold(kernel, Fold::Sum, |code, x| {
        let x = centred(code, x);
        code.float(Func::Mul, [&x, &x])
    });
    let code = &mut kernel.code;
    let variance = code.float(Func::Div, [&squares, &length]);
    let variance = code.float(Func::Add, [&variance, &Scalar::constant(f32::from_bits(epsilon))]);
    let deviation = code.float(Func::Sqrt, [&variance]);
    let scale = code.float(Func::Div, [&one, &deviation]);
    row.scale(kernel, &scale, centred);
}

impl Row<'_> {
    /// The offset to subtract before summing the row: its first element if that equals its last, and
    /// otherwise zero. This makes the mean of a constant row exact, since a tiny epsilon would magnify any
    /// rounding error.
    fn level(&self, kernel: &mut KernelWriter) -> Scalar {
        let [first, last] = [0, i64::from(self.node.shape[1]) - 1].map(|position| {
            let x = kernel.load(self.node.operands[0], &[self.member.row.clone(), position.into()]);
            kernel.code.value(&x)
        });
        Scalar::float(emit!(kernel.code, "select(0.0, {}, {} == {})", first, first, last))
    }

    /// The sum or the maximum of `term` over the row.
    fn fold(
        &self,
        kernel: &mut KernelWriter,
        fold: Fold,
        term: impl Fn(&mut Code, Scalar) -> Scalar,
    ) -> Scalar {
        // `max` may drop a NaN, because the NaN reaches the result through the sum that follows.
        let merge = |code: &mut Code, a: Scalar, b: Scalar| {
            let (a, b) = (code.value(&a), code.value(&b));
            Scalar::float(if fold == Fold::Max {
                emit!(code, "max({}, {})", a, b)
            } else {
                emit!(code, "{} + {}", a, b)
            })
        };
        let neutral = Scalar::literal(DataType::Float32, fold.neutral(DataType::Float32));
        let total = kernel.code.variable(&neutral);
        self.member.walk(kernel, self.node.shape[1], |kernel, positions| {
            let mut value = kernel.code.get(&total);
            for (position, valid) in positions {
                let x = kernel.load(self.node.operands[0], &[self.member.row.clone(), position.clone()]);
                let x = term(&mut kernel.code, x);
                let x = kernel.code.select(valid.as_ref(), &x, &neutral);
                value = merge(&mut kernel.code, value, x);
            }
            kernel.code.set(&total, &value);
        });
        let own = kernel.code.get(&total);
        self.member.combine(&mut kernel.code, own, merge)
    }

    /// Stores `term` times `scale` for each element of the row.
    fn scale(&self, kernel: &mut KernelWriter, scale: &Scalar, term: impl Fn(&mut Code, Scalar) -> Scalar) {
        self.member.walk(kernel, self.node.shape[1], |kernel, positions| {
            let elements = positions.iter().map(|(position, valid)| {
                let coordinates = vec![self.member.row.clone(), position.clone()];
                let x = kernel.load(self.node.operands[0], &coordinates);
                let x = term(&mut kernel.code, x);
                let guard = kernel.code.both(self.member.active.clone(), valid.clone());
                Element { coordinates, value: kernel.code.float(Func::Mul, [&x, scale]), guard }
            });
            let elements: Vec<_> = elements.collect();
            kernel.store(elements);
        });
    }
}
