//! Pieces of networks.

use webnn_core::compile::{Binding, Options, Program, Step, compile_with};
use webnn_core::graph::*;
use webnn_core::kernel::{Access, DeviceClass, Target};

pub fn targets() -> [Target; 3] {
    let featured =
        Target { subgroup_sizes: Some((8, 8)), int64: true, ..Target::baseline(DeviceClass::Software) };
    [featured, Target::baseline(DeviceClass::Software), Target::baseline(DeviceClass::Gpu)]
}

pub struct Net(pub Builder);

impl Net {
    pub fn new() -> Self {
        Self(Builder::new(128 << 20))
    }

    pub fn input(&mut self, name: &str, shape: &[u32]) -> Operand {
        self.0.input(name, Descriptor::new(DataType::Float32, shape)).unwrap()
    }

    pub fn typed_weight(&mut self, data_type: DataType, shape: &[u32]) -> Operand {
        let descriptor = Descriptor::new(data_type, shape);
        let bytes = vec![1u8; descriptor.byte_length() as usize];
        self.0.constant(descriptor, Constant::from_bytes(bytes)).unwrap()
    }

    pub fn weight(&mut self, shape: &[u32]) -> Operand {
        self.typed_weight(DataType::Float32, shape)
    }

    pub fn with(&mut self, op: BinaryOp, x: &Operand, number: f64) -> Operand {
        let number = self.0.scalar(DataType::Float32, number.into()).unwrap();
        self.0.binary(op, x, &number, "").unwrap()
    }

    /// A convolution and a batch normalisation.
    pub fn convolve(&mut self, x: &Operand, outputs: u32, size: u32, stride: u32, groups: u32) -> Operand {
        let filter = self.weight(&[outputs, x.descriptor().shape[1] / groups, size, size]);
        let (padding, strides) = (Some(vec![size / 2; 4]), Some(vec![stride; 2]));
        let y = self
            .0
            .conv2d(x, &filter, &Conv2dOptions { padding, strides, groups, ..Default::default() })
            .unwrap();
        let [mean, variance] = [(); 2].map(|()| self.weight(&[outputs]));
        self.0.batch_normalization(&y, &mean, &variance, &Default::default()).unwrap()
    }

    /// The convolutions of ResNet-18.
    pub fn residual(&mut self, side: u32) -> Operand {
        let image = self.input("image", &[1, 3, side, side]);
        let mut x = self.convolve(&image, 64, 7, 4, 1);
        for (channels, stride) in
            [(64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1)]
        {
            let y = self.convolve(&x, channels, 3, stride, 1);
            let y = self.0.relu(&y, "").unwrap();
            let y = self.convolve(&y, channels, 3, 1, 1);
            let shortcut = if stride == 1 { x } else { self.convolve(&x, channels, 1, stride, 1) };
            let sum = self.0.add(&y, &shortcut, "").unwrap();
            x = self.0.relu(&sum, "").unwrap();
        }
        x
    }

    /// Inverted residuals, as in MobileNetV2.
    pub fn mobile(&mut self) -> Operand {
        let image = self.input("image", &[1, 3, 224, 224]);
        let mut x = self.convolve(&image, 16, 3, 2, 1);
        for (channels, stride) in [(24, 2), (24, 1), (32, 2), (32, 1), (64, 2), (64, 1), (160, 2), (160, 1)] {
            let wide = 6 * x.descriptor().shape[1];
            let y = self.convolve(&x, wide, 1, 1, 1);
            let y = self.convolve(&y, wide, 3, stride, wide);
            let y = self.convolve(&y, channels, 1, 1, 1);
            x = if stride == 1 { self.0.add(&x, &y, "").unwrap() } else { y };
        }
        x
    }

    pub fn dense(&mut self, x: &Operand, outputs: u32) -> Operand {
        let (weight, bias) = (self.weight(&[x.descriptor().shape[1], outputs]), self.weight(&[outputs]));
        let product = self.0.matmul(x, &weight, "").unwrap();
        self.0.add(&product, &bias, "").unwrap()
    }

    /// One layer of a transformer's encoder, on `[tokens, 384]`.
    pub fn encode(&mut self, x: &Operand) -> Operand {
        let tokens = x.descriptor().shape[0];
        let order =
            |order: [u32; 3]| TransposeOptions { permutation: Some(order.to_vec()), ..Default::default() };
        let [query, key, value] = [[1, 0, 2], [1, 2, 0], [1, 0, 2]].map(|axes| {
            let projected = self.dense(x, 384);
            let heads = self.0.reshape(&projected, &[tokens, 12, 32], "").unwrap();
            self.0.transpose(&heads, &order(axes)).unwrap()
        });
        let scores = self.0.matmul(&query, &key, "").unwrap();
        let scores = self.with(BinaryOp::Mul, &scores, 0.177);
        let shares = self.0.softmax(&scores, 2, "").unwrap();
        let heads = self.0.matmul(&shares, &value, "").unwrap();
        let heads = self.0.transpose(&heads, &order([1, 0, 2])).unwrap();
        let joined = self.0.reshape(&heads, &[tokens, 384], "").unwrap();
        let sum = self.0.add(x, &joined, "").unwrap();
        let normal = self.0.layer_normalization(&sum, &Default::default()).unwrap();
        let wide = self.dense(&normal, 1536);
        let wide = self.0.gelu(&wide, "").unwrap();
        self.dense(&wide, 384)
    }

    pub fn network(mut self, output: &Operand) -> Network {
        self.0.finish(&[("y", output)], &[]).unwrap()
    }

    /// The program for each target.
    pub fn programs(self, output: &Operand) -> [Program; 3] {
        programs(&self.network(output), &Options::default())
    }
}

pub fn programs(network: &Network, options: &Options) -> [Program; 3] {
    targets().map(|target| compile_with(network, &target, options).unwrap())
}

/// The operators of each step, separated by spaces.
pub fn step_names(program: &Program) -> Vec<String> {
    program.steps.iter().map(|step| step.operators.join(" ")).collect()
}

/// What a step writes.
pub fn result<'a>(program: &Program, step: &'a Step) -> &'a Binding {
    let declared = &program.shaders[step.shader].bindings;
    &step.bindings[declared.iter().rposition(|&access| access == Access::ReadWrite).unwrap()]
}
