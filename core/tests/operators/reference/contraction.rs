//! Matrix products, convolutions and pooling. Images are `nchw` here, and filters `oihw`.

use webnn_core::graph::{PoolOp, ReduceOp, Window};

use super::reduction::reduce;
use super::{Element, Real, Tensor};

pub fn matmul(a: &Tensor, b: &Tensor, shape: &[usize]) -> Tensor {
    let (depth, width) = (a.shape[a.shape.len() - 1], shape[shape.len() - 1]);
    Tensor::sample(shape, depth, |index| {
        let (batch, &[row, column]) = index.split_last_chunk().unwrap();
        let start = |operand: &Tensor, corner: [usize; 2]| {
            let sizes = &operand.shape[..operand.shape.len() - 2];
            let own = batch[batch.len() - sizes.len()..].iter().zip(sizes).map(|(at, size)| at % size);
            operand.offset(&own.chain(corner).collect::<Vec<_>>())
        };
        let (left, right) = (&a.elements[start(a, [row, 0])..], &b.elements[start(b, [0, column])..]);
        Real::sum((0..depth).map(|k| left[k].real() * right[k * width].real()))
    })
}

/// The pairs of a position in the image and one in the window that meet at the output position `at`.
fn taps(
    window: Window,
    transposed: bool,
    image: &[usize],
    size: &[usize],
    at: &[usize],
) -> Vec<[[usize; 2]; 2]> {
    let [rows, columns] = [0, 1].map(|side| {
        let [padding, stride, dilation] =
            [window.padding[2 * side], window.strides[side], window.dilations[side]].map(i64::from);
        let source = |tap: usize| {
            let (at, reach) = (at[side] as i64, tap as i64 * dilation - padding);
            if transposed && (at - reach) % stride != 0 {
                return None;
            }
            let source = if transposed { (at - reach) / stride } else { at * stride + reach };
            (0..image[side] as i64).contains(&source).then_some([source as usize, tap])
        };
        (0..size[side]).filter_map(source).collect::<Vec<_>>()
    });
    rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column])).collect()
}

pub struct Convolution<'a> {
    pub input: Tensor,
    pub filter: Tensor,
    pub bias: Option<&'a Tensor>,
    pub window: Window,
    pub groups: usize,
    pub transposed: bool,
}

impl Convolution<'_> {
    pub fn evaluate(&self, shape: &[usize]) -> Tensor {
        let Self { input, filter, .. } = self;
        let (inputs, outputs) = (input.shape[1] / self.groups, shape[1] / self.groups);
        Tensor::sample(shape, inputs * filter.shape[2] * filter.shape[3], |index| {
            let (batch, output) = (index[0], index[1]);
            let first = output / outputs * inputs;
            // A transposed filter lists the outputs of one group and the inputs of all.
            let (filter_output, filter_first) =
                if self.transposed { (output % outputs, first) } else { (output, 0) };
            let mut terms: Vec<_> = self.bias.map(|bias| bias.real(&[output])).into_iter().collect();
            for [[y, row], [x, column]] in
                taps(self.window, self.transposed, &input.shape[2..], &filter.shape[2..], &index[2..])
            {
                for channel in 0..inputs {
                    let weight = filter.real(&[filter_output, filter_first + channel, row, column]);
                    terms.push(input.real(&[batch, first + channel, y, x]) * weight);
                }
            }
            Real::sum(terms)
        })
    }
}

pub fn pool(op: PoolOp, input: &Tensor, shape: &[usize], size: &[usize], window: Window) -> Tensor {
    let op = match op {
        PoolOp::Average => ReduceOp::Mean,
        PoolOp::L2 => ReduceOp::L2,
        PoolOp::Max => ReduceOp::Max,
    };
    Tensor::generate(shape, |index| {
        let taps = taps(window, false, &input.shape[2..], size, &index[2..]);
        let elements: Vec<_> =
            taps.iter().map(|&[[y, _], [x, _]]| input.at(&[index[0], index[1], y, x])).collect();
        if elements.is_empty() { Element::Int(0) } else { reduce(op, &elements) }
    })
}
