//! The networks that are timed, from "x" to "y". Their weights do not affect the time.

use webnn_core::graph::{
    Builder, Constant, Conv2dOptions, DataType, Descriptor, Network, Operand, Pool2dOptions,
};
use webnn_core::{Context, Result};

fn floats(shape: &[u32]) -> Descriptor {
    Descriptor::new(DataType::Float32, shape)
}

/// `count` small kernels, which cannot be fused.
pub fn chain(context: &Context, count: usize) -> Result<Network> {
    let mut builder = context.create_builder();
    let x = builder.input("x", floats(&[8]))?;
    let y = (0..count).try_fold(x, |x, _| builder.cumulative_sum(&x, 0, &Default::default()))?;
    builder.finish(&[("y", &y)], &[])
}

fn weights(builder: &mut Builder, shape: &[u32]) -> Result<Operand> {
    let bytes = 0.01f32.to_le_bytes().repeat(floats(shape).element_count() as usize);
    builder.constant(floats(shape), Constant::from_bytes(bytes))
}

/// A convolution with its batch normalisation folded in, from and to a number of channels.
fn conv(builder: &mut Builder, x: &Operand, [from, to]: [u32; 2], size: u32, stride: u32) -> Result<Operand> {
    let (filter, bias) = (weights(builder, &[to, from, size, size])?, weights(builder, &[to])?);
    let options = Conv2dOptions {
        padding: Some(vec![size / 2; 4]),
        strides: Some(vec![stride; 2]),
        bias: Some(bias),
        ..Default::default()
    };
    builder.conv2d(x, &filter, &options)
}

pub fn resnet18(context: &Context) -> Result<Network> {
    let builder = &mut context.create_builder();
    let mut x = builder.input("x", floats(&[1, 3, 224, 224]))?;
    x = conv(builder, &x, [3, 64], 7, 2)?;
    x = builder.relu(&x, "")?;
    let pool = Pool2dOptions {
        window_dimensions: Some(vec![3, 3]),
        padding: Some(vec![1; 4]),
        strides: Some(vec![2, 2]),
        ..Default::default()
    };
    x = builder.max_pool2d(&x, &pool)?;
    for pair in [64, 64, 64, 128, 128, 256, 256, 512, 512].windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let mut y = conv(builder, &x, [from, to], 3, to / from)?;
        y = builder.relu(&y, "")?;
        y = conv(builder, &y, [to, to], 3, 1)?;
        if from != to {
            x = conv(builder, &x, [from, to], 1, 2)?;
        }
        x = builder.add(&x, &y, "")?;
        x = builder.relu(&x, "")?;
    }
    x = builder.average_pool2d(&x, &Default::default())?;
    x = conv(builder, &x, [512, 1000], 1, 1)?;
    builder.finish(&[("y", &x)], &[])
}
